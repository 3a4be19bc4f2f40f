"""Analyses as text and as JSON."""

"""Carries out a request on a target, and returns the recording. It prints nothing."""

"""Carries out a request on a target, and gives the recording. It prints nothing."""

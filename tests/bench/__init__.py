"""Accuracy, speed and memory on this machine. `make bench` runs it."""

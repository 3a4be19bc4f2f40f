"""Builds, loads and runs things. All code that starts another program is here."""

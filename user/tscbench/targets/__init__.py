"""Building, loading and running: all that starts another program."""

"""What state a machine is in, and how to quieten it."""

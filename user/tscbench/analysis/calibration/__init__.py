"""What runs of known code say about the machine."""

class TscbenchError(Exception):
    """A failure that the user can act on. The text names the cause and the remedy."""

"""From two costs to a verdict."""

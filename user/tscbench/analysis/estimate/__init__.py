"""From ensembles to a cost and its interval."""

"""What the other parts say to each other: requests, records, identities and units."""

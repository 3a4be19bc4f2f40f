"""The data types that the other packages share: requests, records, identities and units."""

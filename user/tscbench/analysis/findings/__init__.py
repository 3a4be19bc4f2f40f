"""What a careful analyst would notice in a result."""

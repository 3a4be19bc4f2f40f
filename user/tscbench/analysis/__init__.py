"""Statistics on a recording. No input or output."""

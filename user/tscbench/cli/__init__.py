"""The commands. Each turns flags into a request, and the answer into text."""

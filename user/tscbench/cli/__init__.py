"""The commands. Only this folder imports the others."""

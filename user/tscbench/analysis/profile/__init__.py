"""Where the instructions go, and of what kind they are."""

"""The declarations, a file to a topic."""

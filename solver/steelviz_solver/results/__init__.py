"""The arrays of a run, and reading them by name."""

"""The way back to plain Newton: the builder that a run uses, and code that gives the same."""

"""A run as a replay."""

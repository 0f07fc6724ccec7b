"""Carrying settings from one engine to another. Every rule leads to Steel or from it."""

"""Replays as stills, GIFs, figures and tables, made without a browser."""

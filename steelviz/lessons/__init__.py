"""Lessons: one file that is a script, a notebook and a page, and that holds its own claims."""

"""The course as files: its lessons, chapters and symptoms. Nothing here runs a lesson."""

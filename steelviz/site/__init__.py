"""The static site: the manual in `site/`, and a page for each lesson."""

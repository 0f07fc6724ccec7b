"""Public robots from pinned wheels, and the checks that `make robots` runs on them."""

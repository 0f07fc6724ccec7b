"""One folder for each engine, and one registry. An engine's own package is imported only when a run asks for it."""

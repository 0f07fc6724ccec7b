"""PhysX, whose settings are translated. It is not run."""

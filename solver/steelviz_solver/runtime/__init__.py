"""Running scenes: the public `Scene`, `Run` and `Simulation`, `simulate` and `translate`."""

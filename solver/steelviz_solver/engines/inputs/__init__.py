"""What changes over time, worked out on the host for every engine: the clock, targets, forces and paths."""

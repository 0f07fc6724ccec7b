"""What Rapier, Jolt and MuJoCo share. Each adds only a `Backend`, which builds a `RigidModel` and steps it."""

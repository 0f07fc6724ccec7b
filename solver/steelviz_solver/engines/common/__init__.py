"""What Rapier, Jolt and MuJoCo share. Each adds only a `World`, which builds a `RigidModel` and steps it."""

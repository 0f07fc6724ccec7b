"""What every layer uses: errors, notes, names, limits, rotations and progress."""

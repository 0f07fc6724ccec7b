"""What a run will be: its scene, its settings and its size."""

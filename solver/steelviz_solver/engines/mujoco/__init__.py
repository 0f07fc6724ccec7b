"""MuJoCo, through its Python package."""

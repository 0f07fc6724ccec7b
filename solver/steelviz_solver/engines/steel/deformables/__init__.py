"""Cloth, soft bodies and liquids: Newton's solvers for points, stepped beside Steel."""

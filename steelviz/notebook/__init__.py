"""What runs inside Jupyter: displays and live sliders."""

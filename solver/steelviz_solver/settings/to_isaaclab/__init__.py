"""Writing settings as the configuration of an Isaac Lab task."""

"""What an Isaac Lab task adds to the settings."""

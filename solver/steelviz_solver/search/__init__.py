"""Looking for settings: the doctor's fix, sweeps, and tuning."""

"""What is wrong with a run. `symptoms/` has a file for each symptom, and `cautions.py` what to say beforehand."""

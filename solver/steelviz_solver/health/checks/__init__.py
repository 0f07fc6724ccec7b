"""One file for each symptom. Each has `check(evidence)`, which yields findings, the worst first."""

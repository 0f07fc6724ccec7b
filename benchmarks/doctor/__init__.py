"""How often the doctor is right, on machines that are drawn at random."""

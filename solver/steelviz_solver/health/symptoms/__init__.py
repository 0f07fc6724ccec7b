"""One file for each symptom, which declares it as `SYMPTOM`: its name, words, lesson, check and remedies."""

"""The three.js player in `src/`, and the Python that embeds it."""

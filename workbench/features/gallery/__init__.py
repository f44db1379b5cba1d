"""The gallery of experiments and lessons to start from, each with a picture."""

"""The gallery of experiments to start from, each with a picture."""

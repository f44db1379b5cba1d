"""Places to start from, each with a picture."""

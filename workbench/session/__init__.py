"""Runs the window's experiment in slices of a few milliseconds. It does not import Qt."""

"""Choosing what a data file's rows and columns mean."""

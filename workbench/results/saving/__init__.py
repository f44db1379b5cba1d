"""Saves results to disk, with no half-written files and without overwriting the user's files."""

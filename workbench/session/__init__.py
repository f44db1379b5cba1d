"""Runs the window's experiment a few milliseconds at a time. It has no Qt."""

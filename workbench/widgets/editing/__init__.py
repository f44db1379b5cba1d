"""Holds the experiment while it is being edited, with its undo history."""

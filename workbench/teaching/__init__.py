"""Lessons, and labs that set theory beside simulation."""

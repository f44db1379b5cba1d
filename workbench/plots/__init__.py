"""Figures as plain data, and one way to draw them that docks and exported pictures share."""

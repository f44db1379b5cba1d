"""Widgets and Qt helpers that the main window and the features share."""

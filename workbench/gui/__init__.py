"""The main window, which hosts the features."""

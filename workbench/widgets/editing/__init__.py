"""The experiment as it is being edited."""

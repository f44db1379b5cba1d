"""The plots of an experiment's results."""

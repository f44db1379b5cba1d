"""Figures for testbeds with a context: the policy map, and the confusion matrix."""

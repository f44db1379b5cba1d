"""Animated diagrams of a run, which can be shown in place of the usual stage."""

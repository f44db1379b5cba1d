"""Proposing what a file's columns mean, and asking where that is in doubt.

A guess made here becomes a `Question`, whose answers change the settings. A column is left out
without asking only if its name and its values both show that it is not an arm.
"""

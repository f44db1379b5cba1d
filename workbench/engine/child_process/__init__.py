"""Runs users' code in child processes: to keep the window safe from it, and to use all cores."""

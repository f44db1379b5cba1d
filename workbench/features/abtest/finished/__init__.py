"""The analysis of a finished test: what its data shows, with no simulation."""

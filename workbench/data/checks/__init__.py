"""Checking clean data: how its arms were assigned, and whether its means can be trusted."""

"""Contextual bandit agents, and the linear algebra that they share."""

"""Agents that read a context, and the linear algebra that they share."""

"""Agents that play optimally (Gittins and Bayes-optimal), by looking up precomputed tables."""

"""Agents that play as well as is possible, from tables that are worked out beforehand."""

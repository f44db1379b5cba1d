"""Testbeds with states, where a pull decides which bandit the agent faces next."""

"""Statistics that see only numbers: no agent, testbed, experiment or window."""

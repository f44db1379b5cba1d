"""Statistics that take numbers and return numbers. They know no agent, testbed or window."""

"""The policy map: which arm an agent would pull for each context."""

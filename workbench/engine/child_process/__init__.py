"""A separate process for users' code, so that a hang or a crash there does no harm."""

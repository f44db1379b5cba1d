"""A lesson on a projector: full screen, in large type, and led by a clicker."""

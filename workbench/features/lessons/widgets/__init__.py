"""The Learn workspace. It runs its own experiments, and leaves the user's alone."""

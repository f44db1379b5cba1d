"""The Plan workspace: a test before it starts, and once it has finished."""

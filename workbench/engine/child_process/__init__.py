"""Runs users' code in a child process, so that a hang or a crash leaves the window working."""

"""Playback, and the thread that simulates."""

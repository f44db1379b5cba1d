"""Opens, saves, exports and recovers the window's files."""

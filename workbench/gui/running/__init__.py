"""Controls the run that the window shows, and holds the thread that simulates it."""

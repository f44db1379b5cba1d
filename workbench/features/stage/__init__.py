"""What the stage shows, as plain data: one step of one run, for up to three agents."""

"""Reading a table as the user's settings say. Anything unclear raises a `Question`."""

"""Finding the rows of a table that sum up other rows."""

"""From a user's file or data frame to a table of named columns."""

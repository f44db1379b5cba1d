"""Turning a user's file or data frame into a table of named columns."""

"""The gallery's page and its cards."""

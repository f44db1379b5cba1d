"""Results on disk, written whole and never over a user's own files."""

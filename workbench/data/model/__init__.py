"""What is asked of a file, and the clean data that reading gives."""

"""The settings for reading a file, and the clean data that reading gives."""

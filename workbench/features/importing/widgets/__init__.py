"""The dialog that imports a data file."""

"""Figures as plain data. Only `painting` and `export` need Qt."""

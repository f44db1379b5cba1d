"""Figures as plain data. `painting` and `stage` draw them with Qt."""

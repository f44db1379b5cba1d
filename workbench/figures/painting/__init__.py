"""Painting figures with Qt: one painter serves the window, PNG, SVG and PDF."""

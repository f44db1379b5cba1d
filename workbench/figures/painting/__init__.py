"""The Qt back end, which shows figures in the window and saves them as PNG, SVG and PDF."""

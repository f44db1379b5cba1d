"""Laying figures out and drawing them on any canvas. Nothing here needs Qt."""

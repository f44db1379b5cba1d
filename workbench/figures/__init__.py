"""Figures as plain data, the canvas that they are drawn on, and its back ends.

`drawing` lays a `Figure` out and draws it on a `Canvas`. `painting` has the canvas for Qt, and
`svg` has one that needs no Qt. `on_matplotlib` turns a figure into matplotlib's own artists.
"""

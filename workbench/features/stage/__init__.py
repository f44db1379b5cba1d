"""The stage, which animates one run step by step for up to three agents.

The files here work out what it shows, as a `StageState`. `drawing` animates that and draws it on a
canvas, and `widgets` puts it in the window.
"""

"""Tries an installer as a new user would.

`steps` says what is tried. It works on a `computer`, of which `windows`, `linux` and `mac` have one
each. `visit` drives the window from inside the installed app.
"""

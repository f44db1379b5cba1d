"""Finds which agent, with which parameters, best explains recorded choices.

`reading` turns a file into `plays`. A `model` is an agent with ranges for some parameters. Its
`surface` gives the likelihood at any values of them, and `search` finds the largest. `fits`
compares the models, and `likeness` does so for a game in the window.
"""

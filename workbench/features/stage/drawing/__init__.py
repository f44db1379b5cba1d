"""Animating the stage and drawing it on a canvas. Nothing here needs Qt.

Throughout, `at` is a row's layout, `pose` is the row's animated values at one instant, and `colour`
is its agent's colour. An arm's `place` is its index among the arms on show.
"""

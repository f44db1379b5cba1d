"""The stage in the window: watched, played as a game, or worked by hand."""

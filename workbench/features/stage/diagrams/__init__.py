"""Other pictures of a run than the stage's own. Each moves as the stage would."""

"""Moving and painting the stage: one run, pull by pull."""

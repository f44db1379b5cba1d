"""What a log with propensities or contexts shows: the values of policies, and its segments."""

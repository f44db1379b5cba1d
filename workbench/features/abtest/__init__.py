"""A/B tests: planning one, and analysing one that has finished."""

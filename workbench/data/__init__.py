"""From a user's log or table to each arm's observed rewards."""

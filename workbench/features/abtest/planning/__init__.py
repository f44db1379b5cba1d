"""Planning a test: how long each strategy takes, how sure its answer is, and what it costs."""

"""General tools that know nothing of bandits: parameters, errors, files, tables and text."""

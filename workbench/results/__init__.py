"""Turns the engine's outcomes into tables, verdicts, theory and explanations."""

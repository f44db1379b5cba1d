"""From outcomes to tables, statistics, theory and explanations."""

"""A lesson's words and reports, as Qt lays them out."""

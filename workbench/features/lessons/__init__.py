"""Lessons: their file, their scenes as they run, and a student's answers."""

LESSON_SUFFIX = ".md"
USUAL_SEEDS = 20  # that a check of a lesson tries
MOST_SEEDS = 10_000

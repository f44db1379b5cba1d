"""Lessons: their file, their scenes as they run, and a student's answers."""

LESSON_SUFFIX = ".md"

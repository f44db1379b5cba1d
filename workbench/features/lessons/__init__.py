"""Lessons: reading their Markdown files, running their scenes, and keeping students' answers.

`reading` turns a file into a `Lesson`. `SceneRun` simulates one scene, `SceneContent` holds what it
then shows, and `widgets/` puts that on the screen.
"""

LESSON_SUFFIX = ".md"
USUAL_SEEDS = 20  # how many seeds a check of a lesson tries by default
MOST_SEEDS = 10_000

"""The arithmetic that users type: in a formula agent, in a schedule and in a lesson.

`syntax` reads the text, `operations` says what each sign and function means, and `evaluator` works
through the terms. The text is never handed to Python to run.
"""

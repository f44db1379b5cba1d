"""The arithmetic that users type: in a formula agent, in a schedule and in a lesson.

`syntax` reads the text into terms, and `evaluator` works through them. `kernels/operations.py` says
what each sign and function means. The text is never handed to Python to run.
"""

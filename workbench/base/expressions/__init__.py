"""The arithmetic that users type: in a formula agent, in a schedule and in a lesson.

`syntax` parses the text into a tree of terms, and `evaluator` evaluates the tree.
`kernels/operations.py` defines each operator and function. Python never runs the text as code.
"""

"""Proposing what a file's columns mean, and asking where that is in doubt.

A guess made here becomes a question, whose answers set keys. Only a column whose name and values
both show that it is not an arm is left out with no question.
"""

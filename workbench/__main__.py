"""Runs the command line, for `python -m workbench` and for the built app."""

import sys

from workbench.cli import main

if getattr(sys, "frozen", False):
    import multiprocessing

    multiprocessing.freeze_support()  # the built app starts child processes by running itself
main()

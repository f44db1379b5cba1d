"""Runs the command line, for `python -m workbench`."""

from workbench.cli import main

main()

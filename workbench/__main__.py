import sys

from workbench.cli import main

if getattr(sys, "frozen", False):
    import multiprocessing

    multiprocessing.freeze_support()  # the built app is its own child process
main()

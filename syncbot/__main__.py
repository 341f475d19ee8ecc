"""Runs the command line as `python -m syncbot`."""

from syncbot.cli import main

main()

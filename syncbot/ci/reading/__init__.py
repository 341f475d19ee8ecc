"""Reads what a pipeline runs, and on what. Nothing in it is run."""

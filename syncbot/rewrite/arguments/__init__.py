"""Finds lists of command-line arguments wherever they sit, and edits them in the syntax of that place."""

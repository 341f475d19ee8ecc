"""Compares the fork with the mirror, file by file."""

"""Reads Python, without importing or running it."""

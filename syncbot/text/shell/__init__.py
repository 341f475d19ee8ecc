"""Reads shell, without running it."""

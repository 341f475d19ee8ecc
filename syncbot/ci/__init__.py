"""Continuous integration: which tests upstream runs, and how."""

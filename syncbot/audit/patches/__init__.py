"""Audits the patches that the fork applies to its engine."""

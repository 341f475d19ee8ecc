"""Merges a past sync again under today's rules, and scores the result against what the maintainers committed."""

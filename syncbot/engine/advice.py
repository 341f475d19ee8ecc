"""TEMPORARY: re-exports for importers that have not been repointed."""

from syncbot.rules.advice import Advice, Hints

__all__ = ["Advice", "Hints"]

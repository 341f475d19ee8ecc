"""TEMPORARY: re-exports for importers that have not been repointed."""

from syncbot.rules.kinds.name import Names, spellings

__all__ = ["Names", "spellings"]

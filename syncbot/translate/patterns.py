"""TEMPORARY: re-exports for importers that have not been repointed."""

from syncbot.rules.kinds.protect import protect

__all__ = ["protect"]

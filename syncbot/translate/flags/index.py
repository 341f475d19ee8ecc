"""TEMPORARY: re-exports for importers that have not been repointed."""

from syncbot.rules.kinds.flag.index import FlagIndex

__all__ = ["FlagIndex"]

"""TEMPORARY: re-exports for importers that have not been repointed."""

from syncbot.rules.kinds.own import count_sections, find_section

__all__ = ["count_sections", "find_section"]

"""Tells text that was written for an engine, which a port is expected to rewrite."""

import re

from syncbot.audit.context import Context


class EngineText:
    """Use `context.shared(EngineText)`."""

    def __init__(self, context: Context) -> None:
        self._lineage = context.lineage
        self._mirror = context.mirror
        words = context.settings.engine_words
        self._pattern = re.compile("|".join(map(re.escape, words)), re.IGNORECASE) if words else None

    def marks(self, text: str) -> bool:
        return self._pattern is not None and self._pattern.search(text) is not None

    def marks_line(self, path: str, number: int) -> bool:
        """Whether a line of the mirror names the engine, or a rule could not settle how to translate it."""
        return self.marks(self._mirror[path].lines[number - 1]) or self._lineage.needs_review(path, number)

    def fills(self, path: str) -> bool:
        """Whether the rules say that the fork rewrote the whole file for its engine."""
        return self._lineage.is_rewritten(path)

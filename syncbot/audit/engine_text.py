"""Tells text that was written for an engine, which a port is expected to rewrite."""

import re

from syncbot.audit.context import Context


class EngineText:
    """Use `context.shared(EngineText)`."""

    def __init__(self, context: Context) -> None:
        self._lineage = context.lineage
        words = context.settings.engine_words
        self._pattern = re.compile("|".join(map(re.escape, words)), re.IGNORECASE) if words else None

    def marks(self, text: str) -> bool:
        return self._pattern is not None and self._pattern.search(text) is not None

    def fills(self, path: str) -> bool:
        """Whether the rules say that the fork rewrote the whole file for its engine."""
        return self._lineage.is_rewritten(path)

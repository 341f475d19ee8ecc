"""How the mirror came from upstream."""

from syncbot.audit.finding import Origin
from syncbot.audit.history import LineHistory


class Lineage:
    """That of a mirror which is upstream unchanged, with no history."""

    history = LineHistory()

    def is_carried(self, path: str) -> bool:
        return True

    def is_excluded(self, path: str) -> bool:
        return False

    def is_rewritten(self, path: str) -> bool:
        return False

    def is_owned(self, path: str, line: int) -> bool:
        return False

    def needs_review(self, path: str, line: int) -> bool:
        return False

    def upstream_path(self, path: str) -> str:
        return path

    def fork_path(self, path: str) -> str:
        return path

    def renamed(self, text: str) -> str:
        return text

    def origin(self, path: str, lines: list[int]) -> Origin | None:
        return None

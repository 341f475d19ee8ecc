"""Finds where the fork kept a name as upstream wrote it, and which of those places speak against a rename.

A licence, an address or a header that stands on top of many files keeps upstream's name in any fork.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from syncbot.learn.comparison import TreeComparison
from syncbot.rules.kinds.name.kept import Keeper
from syncbot.text.language import COMMENT_LINE, is_prose, language_of
from syncbot.text.source import SourceFile

_HEADER_LINES = 30
_HEADER_FILES = 3
_SENTENCE = re.compile(r"[A-Z][\w,.'-]*(?: [\w,.'()-]+){3,}")


def is_prose_line(path: str, line: str) -> bool:
    """Whether a line, read by itself, is one of a page or a comment."""
    return is_prose(path, language_of(path, "")) or COMMENT_LINE.match(line) is not None


def header_pattern(line: str) -> str:
    """Finds a line of a header, whatever its years."""
    pieces = re.split(r"\d+(?:[-, ]+\d+)*", line)
    return r"\d+(?:[-, ]+\d+)*".join(re.escape(piece).replace(r"\ ", " ") for piece in pieces)


class KeptUses:
    def __init__(self, comparison: TreeComparison) -> None:
        self._upstream = comparison.upstream
        self._twins = dict(comparison.twins)
        self._unchanged = {
            path: "\n".join(line for line in twin.upstream if line in twin.fork_lines)
            for path, twin in self._twins.items()
        }
        self._keepers: dict[str, tuple[str, Keeper]] = {}

    @cached_property
    def _headers(self) -> set[str]:
        """The sentences at the top of several files that the fork has left as they are, as patterns."""
        kept: Counter[str] = Counter()
        changed: Counter[str] = Counter()
        for path, twin in self._twins.items():
            top = filter(None, twin.upstream[:_HEADER_LINES])
            for line in {line for line in top if is_prose_line(path, line) or _SENTENCE.fullmatch(line)}:
                (kept if line in twin.fork_lines else changed)[header_pattern(line)] += 1
        return {line for line, files in kept.items() if files >= _HEADER_FILES * max(1, changed[line])}

    def is_header(self, line: str) -> bool:
        return line.isprintable() and header_pattern(line) in self._headers

    def has_more_than(self, spelling: str, limit: int) -> bool:
        """Whether more places than that speak against renaming a spelling."""
        return next(islice(self._places(spelling), limit, None), None) is not None

    def _places(self, spelling: str) -> Iterator[str]:
        letters = "A-Za-z" if spelling[0].islower() else "A-Z"
        pattern = re.compile(rf"{re.escape(spelling)}(?<![{letters}]{re.escape(spelling)})(?![a-z])")
        for path in (path for path, text in self._unchanged.items() if spelling in text and pattern.search(text)):
            if path not in self._keepers:
                file = SourceFile(path, self._upstream.data[path])
                self._keepers[path] = file.text, Keeper.of_file(file)
            text, keeper = self._keepers[path]
            is_address = re.search("[./]", spelling)  # it gets a `text` rule, which keeps nothing
            for match in pattern.finditer(text):
                line = text[text.rfind("\n", 0, match.start()) + 1 : text.find("\n", match.end()) % (len(text) + 1)]
                if line.strip() in self._twins[path].fork_lines and (
                    is_address or not (self.is_header(line.strip()) or keeper.kept(match.span()))
                ):
                    yield path

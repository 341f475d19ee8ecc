"""The files that differ between fork and mirror, and where."""

from collections import Counter
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

import msgspec

from syncbot.audit.context import Context
from syncbot.audit.parity.outline import Part, dependencies, outline
from syncbot.system.cache import digest
from syncbot.text.code_lines import code_lines
from syncbot.text.moves import LineIndex
from syncbot.text.source import SourceFile, words

_SHORTEST_TELLING_LINE = 12
_LINES_OF_A_MOVE = 2


class Reading(msgspec.Struct, array_like=True):
    code: list[str]
    parts: list[Part]
    words: dict[str, int]


def reading(file: SourceFile) -> Reading:
    code = code_lines(file)
    return Reading(code, outline(file), dict(Counter(words("\n".join(code)))))


class Side:
    """One version of a file."""

    def __init__(self, context: Context, file: SourceFile) -> None:
        read = context.cached(file, reading, Reading)
        self.file = file
        self.code = {number: line for number, line in enumerate(read.code, 1) if line}
        self.words = Counter(read.words)
        self.parts = read.parts + dependencies(file)

    @cached_property
    def lines(self) -> set[str]:
        return set(self.code.values())

    def text(self, numbers: range | list[int]) -> str:
        return "\n".join(self.code[number] for number in numbers if number in self.code)


class CodeHunk(NamedTuple):
    """Numbers of lines of code that differ; either list may be empty."""

    mirror: list[int]
    fork: list[int]
    place: int
    """The fork's line at which it starts, or would."""


class Pair:
    def __init__(self, context: Context, path: str) -> None:
        self.path = path
        self._context = context
        self.fork = Side(context, _without_leftovers(context, path))
        self.mirror = Side(context, context.mirror[path])

    @cached_property
    def hunks(self) -> list[CodeHunk]:
        key = digest("hunks", self.fork.file.language, self.mirror.file.digest, self.fork.file.digest)
        return self._context.readings.get(key, self._hunks, list[CodeHunk])

    def _hunks(self) -> list[CodeHunk]:
        theirs, ours = list(self.mirror.code), list(self.fork.code)
        matcher = SequenceMatcher(None, list(self.mirror.code.values()), list(self.fork.code.values()))
        return [
            CodeHunk(theirs[start:end], ours[our_start:our_end], ours[min(our_start, len(ours) - 1)] if ours else 1)
            for change, start, end, our_start, our_end in matcher.get_opcodes()
            if change != "equal"
        ]

    def place(self, mirror_line: int) -> int:
        """The fork's line nearest to where a line of the mirror would go."""
        return next((hunk.place for hunk in self.hunks if hunk.mirror and hunk.mirror[-1] >= mirror_line), 1)


def _without_leftovers(context: Context, path: str) -> SourceFile:
    """The fork's file with upstream's names swapped. A leftover is reported as such, and not again as an omission."""
    file = context.fork[path]
    if not context.lineage.names.pattern.search(file.text):
        return file
    kept = set(context.mirror[path].lines)
    renamed = context.renamed(path, file.text).split("\n")
    lines = (old if old in kept else new for old, new in zip(file.lines, renamed, strict=False))
    return SourceFile(path, "\n".join(lines).encode())


class Pairs:
    """Every carried text file that differs from the mirror. Use `context.shared(Pairs)`."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._all = [
            Pair(context, file.path)
            for file in context.carried()
            if (ours := context.fork.get(file.path)) and ours.language == file.language and ours.text != file.text
        ]

    def reported(self) -> list[Pair]:
        context = self._context
        return [pair for pair in self._all if context.covers(pair.path) and pair.fork.file.conflict_line is None]

    @cached_property
    def _added(self) -> LineIndex:
        """The lines that the fork has in files whose mirror lacks them, which is where moved code ends up."""
        context = self._context
        own = (Side(context, file) for file in context.fork.written_in() if file.path not in context.mirror)
        added = [(side.file.path, side.lines) for side in own]
        added += [(pair.path, pair.fork.lines - pair.mirror.lines) for pair in self._all]
        return LineIndex(sorted(added))

    def moved_to(self, text: str, besides: str = "") -> str | None:
        """The other file in which the fork keeps most of this code."""
        telling = {line for line in text.split("\n") if len(line) >= _SHORTEST_TELLING_LINE}
        return self._added.moved_to(telling, fewest=max(_LINES_OF_A_MOVE, len(telling) // 2 + 1), besides=besides)

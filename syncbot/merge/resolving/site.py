"""What a resolver sees: one block, in its file."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from itertools import accumulate
from typing import Any, TypeVar

from syncbot.merge.resolving.earlier_versions import EarlierVersions
from syncbot.rules.ruleset import RuleSet
from syncbot.system.cache import digest
from syncbot.text.conflict_blocks import Block, Segment, taking
from syncbot.text.language import language_of
from syncbot.text.python.tokens import CodeMap
from syncbot.text.spans import Span

T = TypeVar("T")

_MOST_CHARACTERS_READ = 10_000_000


def _ended(text: str) -> str:
    return text if text.endswith("\n") or not text else text + ("\r\n" if "\r\n" in text else "\n")


class ConflictedFile:
    """What all blocks of a file share. It is worked out once, so that many blocks cost no more than few each."""

    def __init__(
        self,
        path: str,
        segments: list[Segment],
        rules: RuleSet,
        earlier_versions: EarlierVersions,
        versions: Mapping[str, str] | None = None,
    ) -> None:
        self.path = path
        self.segments = segments
        versions = versions or {side: taking(segments, side) for side in Block._fields}
        self.versions = {side: _ended(text) for side, text in versions.items()}
        """The whole of `ours`, `base` and `theirs`, each with a last newline as in a block."""
        self.blocks = {index: segment for index, segment in enumerate(segments) if isinstance(segment, Block)}
        pieces = [taking([segment], "ours") for segment in segments]
        self.text = "".join(pieces)
        """With the fork's side of every block."""
        self.offsets = [0, *accumulate(map(len, pieces))]
        self.language = language_of(path, self.text)
        self.is_too_large = len(self.blocks) * len(self.text) > _MOST_CHARACTERS_READ
        """For a resolver that reads the whole file for each block."""
        self.rules = rules
        self.earlier_versions = earlier_versions
        self._shared: dict[object, Any] = {}

    @cached_property
    def code(self) -> CodeMap:
        return CodeMap(self.text)

    @cached_property
    def digest(self) -> str:
        return digest(self.rules.digest, self.path, *self.versions.values(), repr(self.segments))

    def shared(self, build: Callable[["ConflictedFile"], T]) -> T:
        """`build(self)`, computed once."""
        if build not in self._shared:
            self._shared[build] = build(self)
        result: T = self._shared[build]
        return result


class Site:
    def __init__(self, file: ConflictedFile, index: int) -> None:
        self.file = file
        self.index = index
        self.block = file.blocks[index]
        self.path = file.path
        self.language = file.language
        self.start = file.offsets[index]
        """Where the block starts in `file.text`."""
        self.before, self.after = str(file.segments[index - 1]), str(file.segments[index + 1])
        """The clean text up to the neighbouring blocks."""

    @cached_property
    def above(self) -> str:
        """The whole file up to the block, with the fork's side of other blocks."""
        return self.file.text[: self.start]

    @cached_property
    def below(self) -> str:
        return self.file.text[self.file.offsets[self.index + 1] :]

    def file_with(self, lines: Iterable[str]) -> str:
        return self.above + "".join(lines) + self.below

    def places(self, side: str) -> list[Span]:
        """Wherever a side's own version of the file has its lines of this block."""
        text, wanted = "\n" + self.file.versions[side], "".join(getattr(self.block, side))
        found, start = [], text.find(f"\n{wanted}") if wanted else -1
        while start >= 0:
            found.append((start, start + len(wanted)))
            start = text.find(f"\n{wanted}", start + 1)
        return found

    def is_python_code(self) -> bool:
        """Whether the block is in a Python file, and does not start inside a string."""
        return self.language == "python" and self.file.code.is_code(self.start - 1)

"""The four versions of a merged file, and a change that the result gets wrong."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

import msgspec

from syncbot.merge.accounting.items import CountedItem, holders
from syncbot.text.language import Language
from syncbot.text.wording import excerpt

ChangedBy = Literal["fork", "upstream", "neither"]
Fate = Literal["missing", "misplaced", "restored", "invented", "doubled"]
"""`restored` is a line that a side removed and the result has, and `invented` one that neither side has there.
`doubled` is a setting or statement that both sides added, each in its own place, so that the result has it twice.
"""

VERSION_OF = {"neither": 0, "fork": 1, "upstream": 2}


class MergeVersions(NamedTuple):
    base: str
    ours: str
    theirs: str
    result: str


class Unaccounted(msgspec.Struct, frozen=True, array_like=True):
    side: ChangedBy
    fate: Fate
    text: str
    line: int
    """In the side's own version if the result lacks it (for `neither`, the base), and else in the result."""
    removed: str = ""
    """The base's line, where what is `restored` may be the other side's edit of it."""

    @property
    def is_lacking(self) -> bool:
        return self.fate in ("missing", "misplaced")

    @property
    def identity(self) -> tuple[str, str, str]:
        """The same in another version of the file."""
        return self.side, self.fate, self.text

    def written(self, versions: MergeVersions) -> str:
        """Its whole line. For an imported name, that differs from `text`."""
        return _lines(versions[VERSION_OF[self.side]] if self.is_lacking else versions.result)[self.line - 1].rstrip()

    def __str__(self) -> str:
        owner = {"fork": "the fork's", "upstream": "upstream's", "neither": "the unchanged"}[self.side]
        text = f"`{excerpt(self.text)}`"
        if self.removed.strip() not in ("", self.text.strip()):
            remover, editor = ("the fork", "upstream") if self.side == "fork" else ("upstream", "the fork")
            return f"{remover} removed `{excerpt(self.removed)}`, which {editor} seems to have changed to {text}"
        return {
            "missing": f"{owner} {text} is missing",
            "misplaced": f"{owner} {text} is not at its place",
            "restored": f"{text} is there despite {owner} removal of it",
            "doubled": f"both sides added {text} or its like, so it is there twice",
            "invented": f"neither side has {text} there",
        }[self.fate]


@lru_cache(maxsize=4)
def _lines(text: str) -> list[str]:
    return text.split("\n")


class CountedText:
    """The items of one text."""

    def __init__(self, language: Language, text: str, cut: Callable[[str], list[CountedItem]]) -> None:
        self._language = language
        self._text = text
        self.items = cut(text)
        self.texts = [item.text for item in self.items]
        self.counts = Counter(item.text for item in self.items if not item.is_import)
        self.unique = {text for text, count in self.counts.items() if count == 1}

    @cached_property
    def holders(self) -> list[str]:
        return holders(self.items, self._language, self._text)


counted_text = lru_cache(maxsize=16)(CountedText)
"""Several results are compared with the same three versions in turn."""


class CountedFile:
    """The items of one version, each with its place: the landmark above it, and its text."""

    def __init__(self, counted: CountedText, landmarks: set[str]) -> None:
        self._counted = counted
        self.items, self.texts = counted.items, counted.texts
        self.places: list[tuple[str, str]] = []
        landmark = ""
        for text in self.texts:
            self.places.append((landmark, text))
            landmark = text if text in landmarks else landmark

    @cached_property
    def holders(self) -> list[str]:
        return self._counted.holders

    def first_at(self, keys: Sequence[Hashable]) -> dict[Hashable, CountedItem]:
        return dict(zip(reversed(keys), reversed(self.items), strict=True))

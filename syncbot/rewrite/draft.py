"""A file on its way through the rules: its text, what is held from further change, and where each line came from."""

from bisect import bisect_right
from itertools import accumulate, pairwise
from typing import NamedTuple

from syncbot.rewrite.record import Action, Firing
from syncbot.system.encoding import encode
from syncbot.text.language import Language
from syncbot.text.spans import Span, merged

_QUOTED_LENGTH = 200
_NEAR = 1000


class Splice(NamedTuple):
    """Replaces `text[start:end]`."""

    start: int
    end: int
    text: str


class Mark(NamedTuple):
    """Says that a rule acted on `text[start:end]`."""

    start: int
    end: int
    rule: str
    action: Action
    after: str = ""
    detail: str = ""


class Changes:
    """What one pass wants done to a draft. All offsets are into the text that the pass read."""

    def __init__(self) -> None:
        self.splices: list[Splice] = []
        self.marks: list[Mark] = []
        self.holds: list[Span] = []

    def replace(self, span: Span, text: str, rule: str, review: bool = False, detail: str = "") -> None:
        self.splices.append(Splice(*span, text))
        self.marks.append(Mark(*span, rule, "review" if review else "changed", text, detail))

    def ask(self, span: Span, rule: str, detail: str = "") -> None:
        """Ask for review, and let later rules go on with the text."""
        self.marks.append(Mark(*span, rule, "review", detail=detail))

    def hold(self, span: Span, rule: str, review: bool = True, detail: str = "") -> None:
        """Keep the text as upstream wrote it, whatever later rules say."""
        self.holds.append(span)
        self.marks.append(Mark(*span, rule, "held" if review else "kept", detail=detail))


class Draft:
    """Passes read `text` and hand their changes to `apply`."""

    def __init__(self, path: str, text: str, language: Language, foreign: frozenset[str] = frozenset()) -> None:
        self.path = path
        self.text = text
        self.language = language
        self.original = text
        self.is_name = False
        self.foreign = foreign
        """The Python packages that are known to be another project's."""
        self.packages: set[str] = set()
        """The imported packages for which it matters whether they are."""
        self.firings: list[Firing] = []
        self.notes: list[str] = []
        self.origins: list[int] | None = None
        self._held: list[Span] = []
        self._folded = ("", "")

    @classmethod
    def of_name(cls, name: str, path: str = "") -> "Draft":
        """An identifier or a path by itself: no prose, and no licence or address either."""
        draft = cls(path, name, "python")
        draft.is_name = True
        return draft

    @property
    def folded(self) -> str:
        """The text in lower case."""
        if self._folded[0] is not self.text:
            self._folded = (self.text, self.text.casefold())
        return self._folded[1]

    def is_free(self, start: int, end: int) -> bool:
        index = bisect_right(self._held, (end, -1))
        return index == 0 or self._held[index - 1][1] <= start

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def line_span(self, position: int) -> Span:
        """The line around an offset, without its newline. Of a very long line, only the part that is near."""
        first, last = max(0, position - _NEAR), min(len(self.text), position + _NEAR)
        end = self.text.find("\n", position, last)
        return max(first, self.text.rfind("\n", first, position) + 1), last if end < 0 else end

    def apply(self, changes: Changes) -> None:
        self._record(changes.marks)
        if changes.holds:
            self._held = merged([*self._held, *changes.holds])
        splices = _disjoint(changes.splices)
        if not splices:
            return
        self._move_held(splices)
        if any("\n" in new or "\n" in self.text[start:end] for start, end, new in splices):
            self._move_origins(splices)
        pieces: list[str] = []
        position = 0
        for start, end, new in splices:
            pieces += (self.text[position:start], new)
            position = end
        self.text = "".join(pieces) + self.text[position:]

    def _record(self, marks: list[Mark]) -> None:
        if not marks:
            return
        places = sorted({place for mark in marks for place in (mark.start, max(mark.start, mark.end - 1))})
        between = (self.text.count("\n", *span) for span in pairwise([0, *places]))
        indexes = dict(zip(places, accumulate(between), strict=True))

        def line(position: int) -> int:
            return self.origins[indexes[position]] if self.origins else indexes[position] + 1

        for start, end, rule, action, after, detail in marks:
            before = self.text[start : min(end, start + _NEAR)].strip()[:_QUOTED_LENGTH]
            texts = (encode(text).decode(errors="replace") for text in (before, after, detail))
            self.firings.append(Firing(rule, action, line(start), line(max(start, end - 1)), *texts))

    def _move_held(self, splices: list[Splice]) -> None:
        ends = [splice.end for splice in splices]
        shifts = [0, *accumulate(len(new) - (end - start) for start, end, new in splices)]
        moved = []
        for start, end in self._held:
            index = bisect_right(ends, start)
            if index == len(splices) or splices[index].start >= end:
                moved.append((start + shifts[index], end + shifts[index]))
        self._held = moved

    def _move_origins(self, splices: list[Splice]) -> None:
        old = self.origins or list(range(1, self.text.count("\n") + 2))
        origins, line, position = [old[0]], 0, 0
        for start, end, new in splices:
            passed = self.text.count("\n", position, start)
            origins += old[line + 1 : line + 1 + passed]
            line += passed
            removed = self.text.count("\n", start, end)
            origins += (old[line + min(added, removed)] for added in range(1, new.count("\n") + 1))
            line += removed
            if new.endswith("\n") or (not new and self.text[start - 1 : start] in ("", "\n")):
                origins[-1] = old[line]
            position = end
        self.origins = origins + old[line + 1 :]


def _disjoint(splices: list[Splice]) -> list[Splice]:
    """The splices in order. Deletions that overlap are joined; of other overlapping splices the first counts."""
    result: list[Splice] = []
    for splice in sorted(dict.fromkeys(splices), key=lambda splice: (splice.start, splice.end)):
        if not result or splice.start >= result[-1].end:
            result.append(splice)
        elif not splice.text:
            result[-1] = result[-1]._replace(end=max(splice.end, result[-1].end))
    return result

"""The traces by which a change to a text can be recognised in another version of it.

A trace is a line that became more or less frequent. It is counted as a run of tokens, so that it is still found
after a formatter has wrapped it differently, or the fork has moved it within the file.
"""

import re
from collections import Counter
from collections.abc import Collection
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

# Commas, round brackets and backslashes come and go when lines are wrapped anew.
_TOKEN = re.compile(r"\w+|[^\w\s,()\\]")
_WORD = re.compile(r"\w")
_MOST_CHARACTERS_SEARCHED = 200_000_000


class Tokens:
    """Turns lines into phrases. Versions of a file share most lines, so each is done once."""

    def __init__(self) -> None:
        self._phrases: dict[str, str] = {}

    def phrase(self, line: str) -> str:
        if line not in self._phrases:
            self._phrases[line] = "".join(f" {token} " for token in _TOKEN.findall(line.replace("'", '"')))
        return self._phrases[line]


class FileVersion:
    """One version of a file, without the lines whose numbers are `ignored`."""

    def __init__(self, lines: list[str], tokens: Tokens, ignored: Collection[int] = ()) -> None:
        self.lines = [line.rstrip() for number, line in enumerate(lines, 1) if line.strip() and number not in ignored]
        self.phrases = [tokens.phrase(line) for line in self.lines]

    @cached_property
    def code(self) -> list[str]:
        """The phrases of all but comments. Commenting a line out takes it away."""
        return [phrase for phrase in self.phrases if phrase and not _is_comment(phrase)]

    @cached_property
    def stream(self) -> str:
        return "".join(self.code)

    @cached_property
    def comments(self) -> Counter[str]:
        return Counter(filter(_is_comment, self.phrases))

    @cached_property
    def pairs(self) -> Counter[str]:
        return Counter(f"{first}\n{second}" for first, second in pairwise(["", *self.lines]))

    def count(self, key: str) -> int:
        if "\n" in key:
            return self.pairs[key]
        return self.comments[key] if _is_comment(key) else self.stream.count(key)


def _is_comment(phrase: str) -> bool:
    return phrase.startswith(" # ")


class Trace(NamedTuple):
    key: str
    line: str
    before: int
    after: int
    surroundings: tuple[str, ...] = ()
    """For a line that the file has elsewhere too: the line joined to a neighbour, where it came or went."""

    @property
    def is_added(self) -> bool:
        return self.after > self.before

    @property
    def is_comment(self) -> bool:
        return "\n" not in self.key and _is_comment(self.key)

    def shows_in(self, text: FileVersion) -> bool:
        """Whether a text has moved from the old count towards the new one, or at least at the right place."""
        found = text.count(self.key)
        is_in_place = any(each in text.stream for each in self.surroundings)
        if self.is_added:
            return found > self.before or is_in_place
        return found < self.before or (bool(self.surroundings) and not is_in_place)


def traces(old: FileVersion, new: FileVersion) -> list[Trace]:
    """A change that only reorders or indents lines, or that is too large to search for, leaves pairs of exact lines."""
    lines = dict(zip([*new.phrases, *old.phrases], [*new.lines, *old.lines], strict=True))
    before, after = Counter(old.phrases), Counter(new.phrases)
    changed = {key: line for key, line in lines.items() if before[key] != after[key] and _WORD.search(key)}
    is_affordable = len(changed) * (len(old.stream) + len(new.stream)) <= _MOST_CHARACTERS_SEARCHED
    found = [_surrounded(trace, old, new) for trace in _counted(changed, old, new)] if is_affordable else []
    return found or _counted({pair: pair.partition("\n")[2] for pair in new.pairs + old.pairs}, old, new)


def _surrounded(trace: Trace, old: FileVersion, new: FileVersion) -> Trace:
    if not (trace.before and trace.after):
        return trace
    more, fewer = (new, old) if trace.is_added else (old, new)
    joined = (first + second for first, second in pairwise(more.code) if trace.key in (first, second))
    return trace._replace(surroundings=tuple(each for each in joined if each not in fewer.stream))


def _counted(lines: dict[str, str], old: FileVersion, new: FileVersion) -> list[Trace]:
    candidates = (Trace(key, line.strip(), old.count(key), new.count(key)) for key, line in lines.items())
    return [trace for trace in candidates if trace.before != trace.after]

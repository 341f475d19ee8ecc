"""A version of a file as runs of tokens, in which a line is still found after a formatter has wrapped it anew."""

import difflib
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import pairwise

from syncbot.text.lines import hunks

# Commas, round brackets and backslashes come and go when lines are wrapped anew.
_TOKEN = re.compile(r"\d+(?:\.\d+)+\w*|\w+|[^\w\s,()\\]")
_WORD = re.compile(r"\w")
_LIKENESS_OF_AN_EDIT = 0.7
_LONGEST_RUN = 8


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
        self.tokens = tokens
        self.phrases = [tokens.phrase(line) for line in self.lines]
        self._places: dict[str, int | None] = {}

    @cached_property
    def code(self) -> list[str]:
        """The phrases of all but comments. Commenting a line out takes it away."""
        return [phrase for phrase in self.phrases if phrase and not is_comment(phrase)]

    @cached_property
    def stream(self) -> str:
        return "".join(self.code)

    @cached_property
    def comments(self) -> Counter[str]:
        return Counter(filter(is_comment, self.phrases))

    @cached_property
    def exact(self) -> Counter[str]:
        """Each line as it is spelt, after a newline."""
        return Counter(f"\n{line}" for line in self.lines)

    @cached_property
    def pairs(self) -> Counter[str]:
        """Each line as it is spelt, with the one before it."""
        return Counter(f"{first}\n{second}" for first, second in pairwise(["^", *self.lines]))

    def count(self, key: str) -> int:
        """How often it has a phrase, or a key of `exact` or `pairs`."""
        if "\n" in key:
            return (self.exact if key.startswith("\n") else self.pairs)[key]
        return self.comments[key] if is_comment(key) else self.stream.count(key)

    def place(self, phrase: str) -> int | None:
        """Where the stream has a phrase, if it has it exactly once."""
        if phrase not in self._places:
            first = self.stream.find(phrase)
            self._places[phrase] = first if first >= 0 and self.stream.find(phrase, first + 1) < 0 else None
        return self._places[phrase]


class Rewriting:
    """Which lines of code a change took away, and where it put lines in."""

    def __init__(self, old: FileVersion, new: FileVersion) -> None:
        self.old, self.new = old, new
        changes = hunks(old.code, new.code)
        self.gone = {phrase for hunk in changes for phrase in old.code[hunk.start : hunk.end]}
        self.arrivals: dict[str, list[int]] = {}
        for index in (index for hunk in changes for index in range(hunk.new_start, hunk.new_end)):
            self.arrivals.setdefault(new.code[index], []).append(index)

    def new_runs(self, phrase: str, longest: int = _LONGEST_RUN) -> Iterator[str]:
        """Where a line was put in: the shortest runs of lines up to it and from it that the old version lacks."""
        code, lengths = self.new.code, range(2, longest + 1)
        for index in self.arrivals.get(phrase, ()):
            above = ("".join(code[max(0, index + 1 - length) : index + 1]) for length in lengths)
            below = ("".join(code[index : index + length]) for length in lengths)
            for runs in (above, below):
                if run := next((each for each in runs if each not in self.old.stream), None):
                    yield run


def is_comment(phrase: str) -> bool:
    return phrase.startswith(" # ")


def has_a_word(phrase: str) -> bool:
    return _WORD.search(phrase) is not None


def edited_form(phrase: str, candidates: Iterable[str]) -> str | None:
    """The phrase that is most likely the same line, after someone has edited it."""
    by_text = {each.replace(" ", ""): each for each in candidates}
    close = difflib.get_close_matches(phrase.replace(" ", ""), by_text, n=1, cutoff=_LIKENESS_OF_AN_EDIT)
    return by_text[close[0]] if close else None

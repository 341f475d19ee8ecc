"""Reads and writes a file with conflict markers."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import msgspec

from syncbot.text import lines

MARKER_SIZE = 7
"""Git's default, which the attribute `conflict-marker-size` changes."""

_MARKER = re.compile(r"(?m)^(?:(?:<+|\|+|>+)(?: [^\r\n]*)?|=+)(?=\r?$)")
_OWN_LABEL = " (ours)"


class Labels(msgspec.Struct, frozen=True):
    """What follows the markers."""

    ours: str
    base: str
    theirs: str

    def first_marker(self, text: str) -> int | None:
        """The line of the first marker with one of these labels. Look-alikes in the text itself do not count."""
        names = "|".join(re.escape(label) for label in (self.ours, self.base, self.theirs))
        marker = re.search(rf"(?m)^(?:<+|\|+|>+) (?:{names})", text)
        return text.count("\n", 0, marker.start()) + 1 if marker else None


class Block(NamedTuple):
    """The three sides of one conflict, as lines."""

    ours: tuple[str, ...]
    base: tuple[str, ...]
    theirs: tuple[str, ...]


Segment = str | Block


def parse(text: str, labels: Labels, base: str, theirs: str) -> list[Segment]:
    """Split a file that git merged in diff3 style. `base` and `theirs` are the whole files that it merged."""
    pattern = (
        rf"(?ms)^(<+) {re.escape(labels.ours)}[^\n]*\n(.*?)^\|+ {re.escape(labels.base)}[^\n]*\n"
        rf"(.*?)^>+ {re.escape(labels.theirs)}[^\n]*\n"
    )
    segments: list[Segment] = []
    position = 0
    for match in re.finditer(pattern, text):
        if not (sides := _split_at_rule(match[3], len(match[1]), base, theirs)):
            continue  # a person took the middle marker out
        block = Block(*(tuple(lines.split(side)) for side in (match[2], *sides)))
        segments += (text[position : match.start()], block)
        position = match.end()
    return [*segments, text[position:]]


def _split_at_rule(text: str, size: int, base: str, theirs: str) -> tuple[str, str] | None:
    """The middle marker has no label, and an underline looks the same. It is the one that leaves both sides real."""
    splits = [(text[: rule.start()], text[rule.end() :]) for rule in re.finditer(rf"(?m)^={{{size}}}\r?\n", text)]
    real = (pair for pair in splits if pair[0].rstrip("\r\n") in base and pair[1].rstrip("\r\n") in theirs)
    return next(real, splits[0] if splits else None)


def render(segments: list[Segment], labels: Labels, size: int = MARKER_SIZE) -> str:
    return "".join(segment if isinstance(segment, str) else _marked(segment, labels, size) for segment in segments)


def _marked(block: Block, labels: Labels, size: int) -> str:
    newline = "\r\n" if any(line.endswith("\r\n") for side in block for line in side[:1]) else "\n"
    ours, base, theirs = ("".join(side) for side in block)
    return (
        f"{'<' * size} {labels.ours}{newline}{ours}{'|' * size} {labels.base}{newline}{base}"
        f"{'=' * size}{newline}{theirs}{'>' * size} {labels.theirs}{newline}"
    )


class Marker(NamedTuple):
    """A line that looks like a conflict marker of some size."""

    offset: int
    text: str
    size: int

    @property
    def is_own_opening(self) -> bool:
        """Whether it has the label with which syncbot opens a block, and so is a marker whatever its size."""
        return self.text[0] == "<" and self.text.endswith(_OWN_LABEL)


def markers(text: str) -> Iterator[Marker]:
    for match in _MARKER.finditer(text):
        yield Marker(match.start(), match[0], len(match[0].partition(" ")[0]))


def whole_blocks(text: str, size: Callable[[], int]) -> Iterator[tuple[Marker, Marker]]:
    """The first and last marker of each whole block: one with the file's marker size, or one that syncbot labelled.

    `size` is only called if there is a block, since it has to ask git.
    """
    opened: dict[int, Marker] = {}
    divided: set[int] = set()
    for marker in markers(text):
        if marker.text[0] == "<":
            if marker.size not in opened or marker.is_own_opening > opened[marker.size].is_own_opening:
                opened[marker.size] = marker
        elif marker.text[0] == "=" and marker.size in opened:
            divided.add(marker.size)
        elif marker.text[0] == ">" and marker.size in divided:
            divided.remove(marker.size)
            start = opened.pop(marker.size)
            if start.is_own_opening or marker.size == size():
                yield start, marker


def with_our_side(text: str, size: int) -> str:
    """A file with markers of any labels, without what follows the fork's side of each block."""
    opens, base, divides, closes = (f"{re.escape(sign)}{{{size}}}" for sign in "<|=>")
    return re.sub(rf"(?m)^(?:{base}(?: .*)?|{divides}\r?)\n(?:(?!{opens} ).*\n)*?{closes}(?: .*)?$", "", text)


def taking(segments: list[Segment], side: str) -> str:
    """The file with one side of each block: `ours`, `base` or `theirs`."""
    return "".join(segment if isinstance(segment, str) else "".join(getattr(segment, side)) for segment in segments)


def starting_lines(segments: list[Segment]) -> list[int]:
    """The line of the rendered file at which each segment starts."""
    starts, line = [], 1
    for segment in segments:
        starts.append(line)
        line += segment.count("\n") if isinstance(segment, str) else sum(map(len, segment)) + 4
    return starts

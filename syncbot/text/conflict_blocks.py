"""Reads and writes a file with conflict markers."""

import re
from typing import NamedTuple

import msgspec

from syncbot.text import lines


class Labels(msgspec.Struct, frozen=True):
    """What follows the markers."""

    ours: str
    base: str
    theirs: str

    def first_marker(self, text: str) -> int | None:
        """The line of the first marker with one of these labels. Look-alikes in the text itself do not count."""
        names = "|".join(re.escape(label) for label in (self.ours, self.base, self.theirs))
        marker = re.search(rf"(?m)^(?:<{{7,}}|\|{{7,}}|>{{7,}}) (?:{names})", text)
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
        rf"(?ms)^(<{{7,}}) {re.escape(labels.ours)}[^\n]*\n(.*?)^\|{{7,}} {re.escape(labels.base)}[^\n]*\n"
        rf"(.*?)^>{{7,}} {re.escape(labels.theirs)}[^\n]*\n"
    )
    segments: list[Segment] = []
    position = 0
    for match in re.finditer(pattern, text):
        old, new = _split_at_rule(match[3], len(match[1]), base, theirs)
        block = Block(*(tuple(lines.split(side)) for side in (match[2], old, new)))
        segments += (text[position : match.start()], block)
        position = match.end()
    return [*segments, text[position:]]


def _split_at_rule(text: str, size: int, base: str, theirs: str) -> tuple[str, str]:
    """The middle marker has no label, and an underline looks the same. It is the one that leaves both sides real."""
    splits = [(text[: rule.start()], text[rule.end() :]) for rule in re.finditer(rf"(?m)^={{{size}}}\r?\n", text)]
    real = (pair for pair in splits if pair[0].rstrip("\r\n") in base and pair[1].rstrip("\r\n") in theirs)
    return next(real, splits[0])


def render(segments: list[Segment], labels: Labels) -> str:
    return "".join(segment if isinstance(segment, str) else _marked(segment, labels) for segment in segments)


def _marked(block: Block, labels: Labels) -> str:
    newline = "\r\n" if any(line.endswith("\r\n") for side in block for line in side[:1]) else "\n"
    ours, base, theirs = ("".join(side) for side in block)
    return (
        f"<<<<<<< {labels.ours}{newline}{ours}||||||| {labels.base}{newline}{base}"
        f"======={newline}{theirs}>>>>>>> {labels.theirs}{newline}"
    )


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

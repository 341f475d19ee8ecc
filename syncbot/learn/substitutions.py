"""Reads, from a line and what it became, which names may have been swapped."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from syncbot.text import lines

_CHUNK = re.compile(r"-{0,2}\w+(?:[-./]\w+)*|\S", re.ASCII)
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|.")
_NAME = re.compile(r"[A-Za-z][\w./-]*[A-Za-z0-9]", re.ASCII)
_MAX_LINE = 2000


class Swap(NamedTuple):
    old: str
    new: str
    is_alone: bool
    """It is a whole word, and no part of an identifier."""
    article: str | None
    """The fork's `a` or `an` before it, where upstream has the other."""
    chunk: str
    """The whole dotted name, path or flag that it is in."""


def squashed(name: str) -> str:
    """What all spellings of a name have in common."""
    return re.sub(r"[-_]", "", name).lower()


@lru_cache(maxsize=2**15)
def swaps(old_line: str, new_line: str) -> tuple[Swap, ...]:
    """Every reading: the parts that differ, and those with a neighbouring part, which may belong to the name."""
    return tuple(_swaps_in_line(old_line, new_line))


def _swaps_in_line(old_line: str, new_line: str) -> Iterator[Swap]:
    if max(len(old_line), len(new_line)) > _MAX_LINE:
        return
    old, new = _CHUNK.findall(old_line), _CHUNK.findall(new_line)
    for start, end, new_start, new_end in lines.hunks(old, new):
        if end - start != new_end - new_start:
            continue
        article = None
        for old_chunk, new_chunk in zip(old[start:end], new[new_start:new_end], strict=True):
            yield from _swaps_in_chunk(old_chunk, new_chunk, article)
            article = new_chunk.lower() if {old_chunk.lower(), new_chunk.lower()} == {"a", "an"} else None


def _swaps_in_chunk(old_chunk: str, new_chunk: str, article: str | None) -> Iterator[Swap]:
    old, new = _PART.findall(old_chunk), _PART.findall(new_chunk)
    cores = lines.hunks(old, new)
    if len(cores) > 1:  # the separators inside a name of several words match by chance
        cores.append(lines.Hunk(cores[0].start, cores[-1].end, cores[0].new_start, cores[-1].new_end))
    for start, end, new_start, new_end in cores:
        for left in _reaches(old[:start][::-1], new[:new_start][::-1]):
            for right in _reaches(old[end:], new[new_end:]):
                before, after = (
                    "".join(old[start - left : end + right]),
                    "".join(new[new_start - left : new_end + right]),
                )
                neighbours = "".join(old[: start - left][-1:] + old[end + right :][:1])
                if _NAME.fullmatch(before) and _NAME.fullmatch(after) and squashed(before) != squashed(after):
                    yield Swap(before, after, not re.search(r"\w", neighbours), article, old_chunk)


def _reaches(old: list[str], new: list[str]) -> list[int]:
    """How many parts to take in on one side: none, or up to the next word if both have it."""
    width = 1 if old and old[0].isalnum() else 2
    cuts_an_address = old[width : width + 1] == ["."]
    return [0, width] if len(old) >= width and old[:width] == new[:width] and not cuts_an_address else [0]

"""Finds which fork file came from which upstream file, and which line from which, where no rule says so yet."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from syncbot.text.moves import LineIndex, distinct_lines

_TOKEN = re.compile(r"[^\W_]+|\S")
_ALIKE = 0.5
_COMMON = 8
"""A line or a file name that more files share says nothing about any of them."""
_SHORTLIST = 5
_MAX_COMPARISONS = 40_000


def line_tokens(text: str) -> frozenset[str]:
    return frozenset(_TOKEN.findall(text))


def likeness(first: Set[str], second: Set[str]) -> float:
    """The share that two sets have in common, from 0 to 1."""
    return 2 * len(first & second) / (len(first) + len(second)) if first or second else 1.0


def telling(lines: Iterable[str]) -> Set[str]:
    """Brackets and fences are in every file."""
    return {line for line in lines if re.search(r"\w\w", line)}


def _clues(path: str, text: str) -> set[str]:
    return {f"/{posixpath.basename(path)}", *distinct_lines(text)}


def pair_files(upstream: Mapping[str, str], fork: Mapping[str, str]) -> dict[str, str]:
    """Match texts one to one, the most alike first. Only those that share a rare line or a name are compared."""
    clues = LineIndex((path, _clues(path, text)) for path, text in fork.items())
    fork_tokens = {path: line_tokens(text) for path, text in fork.items()}
    scored = []
    for path, text in upstream.items():
        own_tokens = line_tokens(text)
        for other, _ in clues.sharing(_clues(path, text), most_holders=_COMMON).most_common(_SHORTLIST):
            score = likeness(own_tokens, fork_tokens[other])
            if score >= _ALIKE:
                scored.append((score + likeness(line_tokens(path), line_tokens(other)), path, other))
    pairs: dict[str, str] = {}
    taken: set[str] = set()
    for _, path, other in sorted(scored, reverse=True):
        if path not in pairs and other not in taken:
            pairs[path] = other
            taken.add(other)
    return pairs


def pair_lines(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    """For the old lines of one hunk, the new line that each most likely became."""
    if len(old) == len(new) and all(_may_be_an_edit(a, b) for a, b in zip(old, new, strict=True)):
        yield from ((index, index) for index in range(len(old)))
        return
    if not new or len(old) * len(new) > _MAX_COMPARISONS:
        return
    new_tokens = [line_tokens(line) for line in new]
    for index, line in enumerate(old):
        own_tokens = line_tokens(line)
        scores = [likeness(own_tokens, other) for other in new_tokens]
        if line and max(scores) >= _ALIKE:
            yield index, scores.index(max(scores))


def _may_be_an_edit(old: str, new: str) -> bool:
    before, after = line_tokens(old), line_tokens(new)
    return len(before) == len(after) == 1 or likeness(before, after) >= _ALIKE / 2

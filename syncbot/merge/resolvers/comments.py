"""At most one side changed the code, or both in the same way. The rest is comments and docstrings."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Literal, NamedTuple

from syncbot.merge.resolving.commentary import Commentary
from syncbot.merge.resolving.joins import are_alike, is_tie, overlap
from syncbot.merge.resolving.resolver import Answer, Resolver
from syncbot.merge.resolving.site import ConflictedFile, Site
from syncbot.text.conflict_blocks import Block, taking
from syncbot.text.lines import Edit, hunks, spliced
from syncbot.text.python.tokens import CodeMap
from syncbot.text.spans import Span

_WORD = re.compile(r"\w+")
_GROWTH = 2
"""A comment that grew says something new. It gives way only to a change of its code, and only up to this factor."""
_WHY = "It only reworded a comment or docstring that the other side changed or removed too."


class _Reading(NamedTuple):
    """One side of the block, read in the version of the file that it comes from."""

    lines: Sequence[str]
    file: Commentary
    span: Span
    code: str
    remarks: list[str]


def resolve(site: Site) -> Answer | None:
    if site.language not in ("python", "shell", "yaml", "docker") or site.file.is_too_large:
        return None
    if site.language == "python" and _differ_in_code(site):
        return None  # this spares parsing the file
    readings = [reading for side in Block._fields if (reading := _read(site, side))]
    if len(readings) < len(Block._fields):
        return None
    ours, base, theirs = readings
    if ours.code == theirs.code:
        # The side that has fewer words of its own gives way, so that the least is dropped.
        order = [(theirs, ours), (ours, theirs)]
        order.sort(key=lambda pair: len(_words(pair[1]) - _words(pair[0], base)))
    else:
        order = [(theirs, ours)] if ours.code == base.code else [(ours, theirs)] if theirs.code == base.code else []
    for leader, follower in order:
        if answer := _join(site, base, leader, follower, "fork" if follower is ours else "upstream"):
            return answer
    return None


def _differ_in_code(site: Site) -> bool:
    """Whether the three sides all differ even without their comments and strings."""
    texts, maps, found = site.file.versions, site.file.shared(_code_maps), set()
    for side in Block._fields:
        start, end = next(iter(site.places(side)), (0, 0))
        found.add(
            tuple(word[0] for word in _WORD.finditer(texts[side], start, end) if not maps[side].token_at(word.start()))
        )
    return len(found) == len(Block._fields)


def _code_maps(file: ConflictedFile) -> dict[str, CodeMap]:
    return {side: CodeMap(text) for side, text in file.versions.items()}


def _versions(file: ConflictedFile) -> dict[str, Commentary]:
    return {side: Commentary(file.language, text) for side, text in file.versions.items()}


def _read(site: Site, side: str) -> _Reading | None:
    """Lines that the file has in several places must read the same in all of them."""
    file, lines = site.file.shared(_versions)[side], getattr(site.block, side)
    found = [_Reading(lines, file, span, file.code(span), file.remarks(span)) for span in site.places(side)]
    if not lines:
        return _Reading(lines, file, (0, 0), "", [])
    return found[0] if found and all(each.code == found[0].code for each in found) else None


def _words(*readings: _Reading) -> set[str]:
    return {word for each in readings for line in each.remarks for word in _WORD.findall(line.lower())}


def _join(
    site: Site, base: _Reading, leader: _Reading, follower: _Reading, name: Literal["fork", "upstream"]
) -> Answer | None:
    """The leader's side, with each of the follower's edits that is not in its way."""
    leading = [(a, b, tuple(leader.lines[c:d])) for a, b, c, d in hunks(base.lines, leader.lines)]
    kept: list[Edit] = []
    overrules, growth = None, 1 if leader.code == base.code else _GROWTH
    for start, end, new_start, new_end in hunks(base.lines, follower.lines):
        edit = (start, end, tuple(follower.lines[new_start:new_end]))
        is_shared = follower.code != base.code and any(is_tie(edit, other) for other in leading)
        if edit in leading:
            continue
        if is_shared or any(overlap(edit, other) for other in leading):
            if not _may_be_overruled(
                base.remarks[start:end], follower.remarks[new_start:new_end], leader.remarks, growth
            ):
                return None
            overrules = name
        elif any(_is_parted(edit, other, base.lines) for other in leading):
            return None
        else:
            kept.append(edit)
    lines = spliced(base.lines, [*leading, *kept])
    is_sound = _reads_the_same_here(site, leader, lines) and (not kept or _has_the_same_code(site, leader, lines))
    return Answer(lines, overrules, _WHY) if is_sound else None


def _may_be_overruled(old: list[str], new: list[str], leaders: list[str], growth: int) -> bool:
    """Only a rewording is, and only of text that the leader did not keep either."""
    gone, fresh = set(filter(None, old)) - set(new), set(filter(None, new)) - {*old, *leaders}
    if gone and not any(new) and set(filter(None, leaders)) - set(old):
        return False  # it deleted the comment, which must not come back in other words
    return gone.isdisjoint(leaders) and len(fresh) <= growth * len(gone)


def _is_parted(remark: Edit, other: Edit, base: Sequence[str]) -> bool:
    """Whether a new remark would lose the line that it is about, or say again what the other side says."""
    if is_tie(remark, other):
        return are_alike(remark[2], other[2])
    is_right_above = remark[0] == remark[1] == other[0] < other[1]
    return is_right_above and not get_close_matches(base[other[0]], other[2][:1])


def _reads_the_same_here(site: Site, leader: _Reading, lines: list[str]) -> bool:
    """git may have paired the quotes of two strings, so that prose would land in code or in a value."""
    text, segments = "".join(lines), site.file.segments
    for side in ("ours", "theirs"):  # the file may not parse with one side of its other blocks
        above, below = taking(segments[: site.index], side), taking(segments[site.index + 1 :], side)
        if Commentary(site.language, above + text + below).code((len(above), len(above + text))) == leader.code:
            return True
    return False


def _has_the_same_code(site: Site, leader: _Reading, lines: list[str]) -> bool:
    text, (start, end) = leader.file.text, leader.span
    joined = Commentary(site.language, text[:start] + "".join(lines) + text[end:])
    return bool(leader.lines) and joined.code() == leader.file.code()


RESOLVER = Resolver(
    name="comments",
    settles="One side changed only comments or docstrings, or the two sides differ in nothing else.",
    resolve=resolve,
    rank=110,
)

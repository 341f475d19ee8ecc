"""Lists the changes that a result is without, with who dropped them and why."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import groupby
from typing import NamedTuple

from syncbot.fork.pending_merge import PendingMerge
from syncbot.git.ort import BASE, OURS, THEIRS
from syncbot.git.runner import Git, TreeEntry
from syncbot.ledgers.history import DroppedChanges
from syncbot.merge.accounting.gate import Sources, faults_of
from syncbot.merge.accounting.listing import dropped_entry
from syncbot.merge.accounting.versions import MergeVersions, Unaccounted
from syncbot.system.encoding import decode
from syncbot.text import conflict_blocks
from syncbot.text.conflict_blocks import Block
from syncbot.text.language import is_binary
from syncbot.text.wording import printable

PERSON = "person"

_SIGNS = {"missing": "+", "misplaced": "~", "restored": "-"}
_MOST_PAIRS_COMPARED = 200_000
_WORD = re.compile(r"\w+|\S")
_COMMENT = re.compile(r"\s*(?:#|//|/\*|<!--)")
BY_HAND = "It was resolved or edited by hand."


class BlockCredit(NamedTuple):
    """Who settled one conflict, and why."""

    by: str
    reason: str
    is_for_the_file: bool = False
    """The answer gave the whole file, and so also what is around the blocks."""


IN_AN_EDITOR = BlockCredit(PERSON, BY_HAND)


def dropped_lines(
    path: str, faults: Sequence[Unaccounted], *, by: str, reason: str, base: str = ""
) -> Iterator[DroppedChanges]:
    """One entry for each side that lost something. With `base`, an edit that was joined with another is not lost."""
    lost = not_joined(faults, base)
    for side in ("upstream", "fork"):
        changes = [(_SIGNS[each.fate], each.text) for each in lost if each.side == side]
        yield from dropped_entry(path, side, changes, by=by, reason=reason)


def not_joined(faults: Sequence[Unaccounted], base: str) -> list[Unaccounted]:
    """Without the lines that were written anew, and the edits that one of those has in it."""
    new_lines = written_anew(faults)
    old = base.split("\n")
    if len(faults) * (len(new_lines) + len(old)) > _MOST_PAIRS_COMPARED:
        new_lines = []
    return [each for each in faults if each.fate != "invented" and not _was_joined(each, old, new_lines)]


def faults_around(path: str, before: str, merged: str, result: str) -> list[Unaccounted]:
    """Around the blocks, upstream's changes are what the merge did to the fork's file. `merged` has the fork's side."""
    faults = faults_of(path, Sources(before, before, merged), result)
    return [each for each in faults if each.side == "upstream" and each.fate != "misplaced"]


def written_anew(faults: Sequence[Unaccounted]) -> list[str]:
    """The lines that neither side has, and each run of them as one line, since a person may have wrapped it."""
    invented = sorted((each.line, each.text) for each in faults if each.fate == "invented")
    runs = groupby(enumerate(invented), key=lambda pair: pair[1][0] - pair[0])
    unwrapped = (" ".join(text.strip() for _, (_, text) in run) for _, run in runs)
    return [*(text for _, text in invented), *unwrapped]


def _words(line: str) -> Counter[str]:
    return Counter(_WORD.findall(line))


def _was_joined(change: Unaccounted, old: list[str], new_lines: list[str]) -> bool:
    """Whether a line of the result has each word that the change added to its line, and none that it took out."""
    if change.fate != "missing" or not (alike := get_close_matches(change.text, new_lines)):
        return False
    now, before = _words(change.text), _words(next(iter(get_close_matches(change.text, old, n=1)), ""))
    added, removed = now - before, before - now

    def has_the_change(words: Counter[str]) -> bool:
        return all(words[word] >= now[word] for word in added) and all(words[word] <= now[word] for word in removed)

    is_code = not _COMMENT.match(change.text)
    return bool(added or removed) and any(
        has_the_change(_words(line)) for line in alike if not (is_code and _COMMENT.match(line))
    )


def dropped_by_hand(
    git: Git, pending: PendingMerge, final: Mapping[str, TreeEntry], credits: Mapping[str, Sequence[BlockCredit]]
) -> Iterator[DroppedChanges]:
    """Upstream's changes that the merge wrote, cleanly or into a conflict, and that the tree `final` is without.

    `credits` has one for each conflict of a file, in their order.
    """
    start = git.tree(pending.start)
    paths = [path for path, oid in pending.written.items() if _oid(final.get(path)) != oid or path in pending.stages]
    oids = (oid for path in paths for oid in (_oid(start.get(path)), pending.written[path], _oid(final.get(path))))
    moved = {path: stages[OURS].oid for path, stages in pending.stages.items() if OURS in stages and path not in start}
    blobs = git.blobs(filter(None, (*oids, *moved.values())))
    for path in paths:
        ids = _oid(start.get(path)), pending.written[path], _oid(final.get(path))
        if ids[2] and ids[2] == _oid(pending.stages.get(path, {}).get(THEIRS)):
            continue
        before, written, result = (blobs.get(oid or "") for oid in ids)
        if whole := _whole_change(pending.stages.get(path, {}), *ids, is_text=_are_text(before, written, result)):
            answers = [each for each in credits.get(path, ()) if each != IN_AN_EDITOR]
            by, reason = _together(answers) if answers else (PERSON, whole)
            yield DroppedChanges(path=printable(path), side="upstream", by=by, reason=reason, count=0, lines=[])
        elif written is not None and result is not None and _are_text(before, written, result):
            before = before or blobs.get(moved.get(path, ""), b"")
            texts = map(decode, (before, written, result))
            yield from _lines_dropped(path, pending, credits.get(path, ()), *texts)


def _together(credits: Sequence[BlockCredit]) -> tuple[str, str]:
    return " and ".join(dict.fromkeys(it.by for it in credits)), " ".join(dict.fromkeys(it.reason for it in credits))


def _oid(entry: TreeEntry | None) -> str | None:
    return entry.oid if entry else None


def _are_text(*versions: bytes | None) -> bool:
    return not any(is_binary(data or b"") for data in versions)


def _whole_change(
    stages: Mapping[int, TreeEntry], before: str | None, written: str | None, result: str | None, *, is_text: bool
) -> str | None:
    """What was dropped, where that is not a matter of lines."""
    theirs = _oid(stages.get(THEIRS)) if stages else written
    if theirs is None:
        is_deleted = BASE in stages or (not stages and before is not None)
        return "Upstream deleted or moved the file, and it was kept." if is_deleted and result else None
    if result is None:
        return "Upstream changed or added the file, and it was removed."
    is_by_lines = is_text and all(entry.is_file for entry in stages.values())
    return "Upstream's version of the file was not taken." if not is_by_lines and result != theirs else None


def _lines_dropped(
    path: str, pending: PendingMerge, credits: Sequence[BlockCredit], before: str, written: str, result: str
) -> Iterator[DroppedChanges]:
    """The markers have all three sides, so this needs nothing that a clone of the merge's commit lacks."""
    segments = conflict_blocks.parse(written, pending.labels, before, result)
    base, ours, theirs = (conflict_blocks.taking(segments, side) for side in ("base", "ours", "theirs"))
    in_blocks = faults_of(path, Sources(base, ours, theirs), result)
    around = faults_around(path, before, ours, result)
    faults = {each.identity: each for each in (*in_blocks, *around) if each.side != "fork"}
    blocks = [each for each in segments if isinstance(each, Block)]
    versions, outside = MergeVersions(base, ours, theirs, result), {each.identity for each in around}
    owners: dict[tuple[str, str], list[BlockCredit]] = {}
    for block, credit in zip(blocks, credits, strict=False):
        for sign, side, other in (("+", block.theirs, block.base), ("-", block.base, block.theirs)):
            for line in Counter(map(str.strip, side)) - Counter(map(str.strip, other)):
                owners.setdefault((sign, line), []).append(credit)
    for_the_file = [each for each in credits if each.is_for_the_file] or [IN_AN_EDITOR]
    lost: dict[tuple[str, str], list[Unaccounted]] = {}
    for fault in not_joined(list(faults.values()), base):
        responsible = for_the_file
        if fault.identity not in outside:
            change = "+" if fault.is_lacking else "-", fault.written(versions).strip()
            responsible = owners.get(change) or list(credits) or for_the_file
        lost.setdefault(_together(responsible), []).append(fault)
    for (by, reason), some in lost.items():
        yield from dropped_lines(path, some, by=by, reason=reason)

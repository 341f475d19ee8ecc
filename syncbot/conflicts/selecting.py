"""Chooses conflicts by their ids, their paths and their kinds."""

import os
from collections.abc import Sequence
from pathlib import Path

from syncbot.conflicts.open_merge import OpenFile, OpenMerge, Unanswered
from syncbot.errors import SyncbotError
from syncbot.git.ort import BASE, OURS, THEIRS
from syncbot.text.wording import listing, suggestion

Selection = list[tuple[OpenFile, list[Unanswered]]]

_SHAPES = ("both-changed", "both-added", "fork-removed", "upstream-removed")


def shape_of(file: OpenFile, conflict: Unanswered) -> str:
    block = file.block(conflict)
    ours, base, theirs = block or (file.stages.get(stage) for stage in (OURS, BASE, THEIRS))
    if not base:
        return "both-added" if ours and theirs else "both-changed"
    return "fork-removed" if not ours else "upstream-removed" if not theirs else "both-changed"


def select(merge: OpenMerge, names: Sequence[str], kinds: Sequence[str], *, may_be_settled: bool = False) -> Selection:
    """A name is an id, a file or a folder. Without any, all are meant. `kinds` narrows that down."""
    known = {*_SHAPES, *(each.kind for file in merge.pending.report.files for each in file.conflicts)}
    known |= {each.reported.kind for file in merge.files for each in file.conflicts}
    for kind in set(kinds) - known:
        raise SyncbotError(f"this merge has no conflict of the kind `{kind}`", f"Use one of {listing(sorted(known))}.")
    wanted = {each for name in names for each in _ids(merge, name, may_be_settled)}

    def is_chosen(file: OpenFile, conflict: Unanswered) -> bool:
        is_of_the_kind = not kinds or conflict.reported.kind in kinds or shape_of(file, conflict) in kinds
        return is_of_the_kind and (not names or conflict.id in wanted)

    chosen = ((file, [each for each in file.conflicts if is_chosen(file, each)]) for file in merge.files)
    return [(file, conflicts) for file, conflicts in chosen if conflicts]


def _ids(merge: OpenMerge, name: str, may_be_settled: bool) -> list[str]:
    left = {each.id: file.path for file in merge.files for each in file.conflicts}
    recorded = merge.recorded_ids()
    if name in left:
        return [name]
    paths = {recorded[name]} if name in recorded else _paths(merge, name, set(recorded.values()))
    if not paths:
        hint = suggestion(name, {*recorded, *recorded.values()})
        raise SyncbotError(f"this merge has no conflict `{name}`{hint}", "`syncbot conflicts` lists them.")
    found = [] if name in recorded else [each for each, path in left.items() if path in paths]
    if found or may_be_settled:
        return found
    if unfinished := [file for file in merge.files if file.path in paths and not file.segments]:
        raise SyncbotError(
            f"{name} cannot be told apart any longer: {merge.blocked[unfinished[0].path]}",
            f"Mend the file, or answer for all of it: `syncbot resolve {unfinished[0].conflicts[0].id}`.",
        )
    raise SyncbotError(f"{name} is settled already", "To change the answer, edit the file and `git add` it.")


def _paths(merge: OpenMerge, name: str, known: set[str]) -> set[str]:
    """From the current folder, or else from the top of the fork."""
    typed = Path(os.path.normpath(Path.cwd() / name))
    root = merge.fork.root
    places = [typed.relative_to(root).as_posix()] if typed.is_relative_to(root) else []
    for place in (*places, os.path.normpath(name)) if name else ():
        if found := {path for path in known if place in (path, ".") or path.startswith(f"{place}/")}:
            return found
    return set()

"""Says what keeps a merge from being finished."""

import os
from collections.abc import Collection, Iterator

from syncbot.fork.open_conflicts import is_unseen, with_markers
from syncbot.fork.pending_merge import PENDING, PendingMerge
from syncbot.fork.repository import Fork
from syncbot.git.attributes import marker_sizes
from syncbot.git.index import not_checked_out, unmerged
from syncbot.git.ort import OURS
from syncbot.merge import checkout
from syncbot.system.encoding import decode
from syncbot.text import conflict_blocks
from syncbot.text.language import language_of
from syncbot.text.syntax_faults import is_well_formed

_UNSTAGED = (
    "the merge was unstaged, as by `git reset`, and may have lost changes: start over with `syncbot merge --abort`, "
    f"or `git add` all of it, {PENDING} too"
)


def work_tree_text(fork: Fork, path: str) -> str | None:
    file = fork.root / path
    return decode(file.read_bytes()) if file.is_file() and not file.is_symlink() else None


def blocked(
    fork: Fork, pending: PendingMerge, was_staged_here: bool, kept: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Each path that keeps the merge from being finished, with why."""
    in_conflict, marked = unmerged(fork.git), with_markers(pending)
    unstaged = checkout.unstaged(fork.git, [*pending.paths, PENDING])
    if PENDING in unstaged and (fork.root / PENDING).exists():
        yield from dict.fromkeys([PENDING, *pending.stages], _UNSTAGED).items()
        return
    paths = sorted({*pending.paths, *pending.stages, *in_conflict})
    hidden = {path: entry for path, entry in not_checked_out(fork.git).items() if path in pending.stages}
    blobs = fork.git.blobs(entry.oid for entry in hidden.values() if entry.is_file)
    sizes = marker_sizes(fork.git, pending.stages)
    for path in paths:
        text = decode(blobs.get(hidden[path].oid, b"")) if path in hidden else work_tree_text(fork, path) or ""
        resolve = "add it to the sparse checkout, and resolve them" if path in hidden else "resolve them"
        if line := pending.labels.first_marker(text):
            yield path, f"{path}:{line} still has conflict markers: {resolve}"
        elif path in sizes and path not in kept and (line := _stray_marker(fork, pending, path, text, sizes[path])):
            yield path, f"{path}:{line} still has conflict markers: {resolve}, or accept the line with --keep {path}"
        elif path in marked and path in in_conflict and not os.path.lexists(fork.root / path):
            yield path, f"{path} is missing: bring it back with `git checkout --merge`, or remove it with `git rm`"
        elif path in marked:
            if _is_broken(fork, pending, path, text):
                yield path, f"{path} does not parse after its conflicts were resolved: mend it"
        elif path in kept:
            continue
        elif path in in_conflict:
            yield path, f"{path} is still in conflict: keep it with `git add`, or remove it with `git rm`"
        elif path in pending.stages and is_unseen(fork, pending, path, was_staged_here):
            yield path, f"{path} has a conflict without markers: change it, or accept it with --keep {path}"
        elif path in unstaged:
            yield path, f"{path} has changes that are not staged: `git add` them, or undo them"


def blockers(fork: Fork, pending: PendingMerge, was_staged_here: bool, kept: Collection[str] = ()) -> list[str]:
    """What a person has still to do. `kept` is the paths that they accept as they are."""
    return list(dict.fromkeys(message for _, message in blocked(fork, pending, was_staged_here, kept)))


def settled(fork: Fork, pending: PendingMerge, was_staged_here: bool) -> set[str]:
    """The conflicted paths that a person has resolved."""
    return pending.stages.keys() - {path for path, _ in blocked(fork, pending, was_staged_here, ())}


def _stray_marker(fork: Fork, pending: PendingMerge, path: str, text: str, size: int) -> int | None:
    """The line of a marker that neither side has: one that was overlooked, or that git wrote again with its labels."""
    markers = list(conflict_blocks.markers(text))
    if not markers:
        return None
    oids = {entry.oid for entry in pending.stages[path].values() if entry.is_file}
    sides = fork.git.blobs(oids)
    known = {marker.text for data in sides.values() for marker in conflict_blocks.markers(decode(data))}
    # The merge may have changed the attribute, so its own markers count as well.
    written = b"".join(fork.git.blobs(filter(None, [pending.written.get(path)])).values())
    sizes = {size} | {
        each.size for each in conflict_blocks.markers(decode(written)) if pending.labels.first_marker(each.text)
    }
    if len(sides) < len(oids):  # in another clone, it may be an underline of a side that is not at hand
        known |= {"=" * each for each in sizes}
    strays = (marker for marker in markers if marker.size in sizes and marker.text not in known)
    return next((text.count("\n", 0, marker.offset) + 1 for marker in strays), None)


def _is_broken(fork: Fork, pending: PendingMerge, path: str, text: str) -> bool:
    language = language_of(path, text)
    if is_well_formed(language, text):
        return False
    ours = pending.stages[path].get(OURS)
    before = fork.git.blobs([ours.oid]).get(ours.oid, b"") if ours else b""
    return is_well_formed(language, decode(before))

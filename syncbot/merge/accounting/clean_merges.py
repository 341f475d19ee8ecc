"""Checks the files that git merged without a conflict, by itself or through one of the fork's merge drivers."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from syncbot.git.blob_store import BlobStore
from syncbot.git.ort import BASE, OURS, THEIRS, Merged, Unmerged
from syncbot.git.renames import renames_between
from syncbot.git.runner import TreeEntry
from syncbot.merge.accounting.gate import Sources, faults_of
from syncbot.merge.sides import Sides, TreeEntries
from syncbot.system.cache import Cache, digest
from syncbot.system.encoding import decode, encode
from syncbot.text import conflict_blocks
from syncbot.text.conflict_blocks import Labels
from syncbot.text.language import is_binary

Stages = dict[int, TreeEntry]

_MOST_CONFLICTS_COUNTED = 127
"""`git merge-file` exits with their number, and with more than this if it failed."""


def sources_of(store: BlobStore, stages: Stages) -> Sources:
    """A side that lacks the file is empty."""
    return Sources(*(decode(store.read(stages[stage])) if stage in stages else "" for stage in (BASE, OURS, THEIRS)))


def turn_losses_into_conflicts(store: BlobStore, sides: Sides, merged: Merged, labels: Labels) -> None:
    """Changes `merged`."""
    files = dict(_merged_by_content(store, sides, merged))
    store.load(entry for path, stages in files.items() for entry in (merged.tree[path], *stages.values()))
    losses = Cache("losses").map(
        lambda path: _loss(store, path, files[path], merged.tree[path]),
        list(files),
        lambda path: digest(path, merged.tree[path].oid, repr(files[path])),
        str,
        lambda path: len(store.read(merged.tree[path])),
    )
    for path, loss in zip(files, losses, strict=True):
        if loss:
            _reopen(store, merged, path, Unmerged(files[path]), labels, loss)


def _merged_by_content(store: BlobStore, sides: Sides, merged: Merged) -> Iterator[tuple[str, Stages]]:
    """The clean files that both sides changed, each in its own way."""
    base, ours, theirs = sides.base, sides.ours, sides.theirs
    ours_at, theirs_at = _renamed(store, base, ours, theirs), _renamed(store, base, theirs, ours)
    moved_alike = {new for _, new in ours_at.items() & theirs_at.items()}
    for old in sorted(base.keys() | ((ours.keys() & theirs.keys()) - moved_alike)):
        path = ours_at.get(old) or theirs_at.get(old) or old
        entries = {
            BASE: base.get(old),
            OURS: ours.get(ours_at.get(old, old)),
            THEIRS: theirs.get(theirs_at.get(old, old)),
        }
        stages = {stage: entry for stage, entry in entries.items() if entry}
        differ = len({entry.oid for entry in stages.values()}) == len(stages) and {OURS, THEIRS} <= stages.keys()
        is_clean = path in merged.tree and path not in merged.unmerged
        if differ and is_clean and all(entry.is_file for entry in (merged.tree[path], *stages.values())):
            yield path, stages


def _renamed(store: BlobStore, base: TreeEntries, side: TreeEntries, other: TreeEntries) -> dict[str, str]:
    """Where a side moved the files that the other edited or took away too."""
    touched = {path: base[path] for path in base.keys() - side.keys() if other.get(path) != base[path]}
    arrived = {path: side[path] for path in side.keys() - base.keys()}
    return {old: new for new, old in renames_between(store, touched, arrived).items()}


def _loss(store: BlobStore, path: str, stages: Stages, result: TreeEntry) -> str:
    """The first change that a result lacks, or nothing."""
    if any(is_binary(store.read(entry)) for entry in stages.values()):
        taken = {stages[OURS].oid: "the fork's", stages[THEIRS].oid: "upstream's"}.get(result.oid)
        return f"it is just {taken} file" if taken else ""
    return next(map(str, faults_of(path, sources_of(store, stages), decode(store.read(result)))), "")


def _reopen(store: BlobStore, merged: Merged, path: str, conflict: Unmerged, labels: Labels, loss: str) -> None:
    """Merges the file again by lines alone, which shows the conflicts that a driver hid."""
    sources = sources_of(store, conflict.stages)
    with tempfile.TemporaryDirectory(prefix="syncbot-") as folder:
        files = [Path(folder, side) for side in ("ours", "base", "theirs")]
        for file in files:
            file.write_bytes(encode(getattr(sources, file.name)))
        names = (word for label in (labels.ours, labels.base, labels.theirs) for word in ("-L", label))
        plain = store.git.attempt("merge-file", "--stdout", "--diff3", *names, *map(str, files))
    by_a_driver = plain.output != store.read(merged.tree[path])
    if 0 <= plain.status <= _MOST_CONFLICTS_COUNTED:
        merged.tree[path] = store.add(merged.tree[path].mode, plain.output)
        conflict.segments = conflict_blocks.parse(decode(plain.output), labels, sources.base, sources.theirs)
    if not conflict.blocks:
        advice = " If a merge driver is meant to keep the fork's text, use an `own` rule instead." * by_a_driver
        conflict.messages["lost-change"] = f"git merged it without a conflict, but {loss}.{advice}"
    merged.unmerged[path] = conflict

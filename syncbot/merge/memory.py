"""Remembers how a person resolved each conflicted file, so that a merge that is redone asks nothing twice.

Git's rerere matches the text of a conflict, which any change of the rules alters. Here a resolution is filed under
upstream's untranslated blob, and whatever has changed on either side since is carried over onto it.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from syncbot.formats.documents import FORMAT_VERSION
from syncbot.formats.editing import write_atomically
from syncbot.git.blob_store import BlobStore
from syncbot.git.ort import BASE, OURS, THEIRS
from syncbot.git.runner import Git, TreeEntry
from syncbot.merge.catch_up import find_run
from syncbot.system.cache import digest
from syncbot.system.encoding import decode
from syncbot.text import lines
from syncbot.text.language import is_binary


class _Memo(msgspec.Struct):
    version: int
    ours: bytes | None
    theirs: bytes | None
    theirs_source: str
    mode: str
    result: bytes | None


class Recalled(NamedTuple):
    entry: TreeEntry | None
    """None where the person removed the file."""
    then: tuple[str, str, str]
    """The fork's file, upstream's and the answer, as the person had them."""
    is_upstream_the_same: bool


class Memory:
    """Kept in the git directory, and shared by its work trees."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._folder = Path(
            git.text("rev-parse", "--path-format=absolute", "--git-common-dir"), "syncbot", "resolutions"
        )

    def _file(self, path: str, sources: tuple[str, str]) -> Path:
        return self._folder / digest(path, sources[0])

    def remember(
        self, path: str, stages: Mapping[int, TreeEntry], sources: tuple[str, str], result: TreeEntry | None
    ) -> None:
        entries = (stages.get(OURS), stages.get(THEIRS), result)
        blobs = self._git.blobs(entry.oid for entry in entries if entry)
        if not stages or any(entry and not (entry.is_file and entry.oid in blobs) for entry in entries):
            return
        ours, theirs, data = (blobs[entry.oid] if entry else None for entry in entries)
        memo = _Memo(FORMAT_VERSION, ours, theirs, sources[1], result.mode if result else "", data)
        with suppress(OSError):
            write_atomically(self._file(path, sources), msgspec.msgpack.encode(memo))

    def recall(
        self, store: BlobStore, path: str, stages: Mapping[int, TreeEntry], sources: tuple[str, str]
    ) -> Recalled | None:
        try:
            memo = msgspec.msgpack.decode(self._file(path, sources).read_bytes(), type=_Memo)
        except (OSError, msgspec.DecodeError):
            return None
        if memo.version != FORMAT_VERSION or not stages or not all(entry.is_file for entry in stages.values()):
            return None
        if memo.mode and BASE in stages and {entry.mode for entry in stages.values()} - {stages[BASE].mode, memo.mode}:
            return None  # a side changed the mode, and the answer does not have that change
        ours, theirs = (store.read(stages[stage]) if stage in stages else None for stage in (OURS, THEIRS))
        result, only_rules_changed = memo.result, memo.theirs_source == sources[1]
        reworded = _lines(memo.theirs) - _lines(theirs) if only_rules_changed else set()
        for then, now, may_skip in ((memo.ours, ours, False), (memo.theirs, theirs, only_rules_changed)):
            if then == now or (result is None and may_skip):
                continue
            result = _carry(result, then, now, may_skip, reworded) if result is not None and then and now else None
            if result is None:
                return None
        mine, others, answer = (decode(data or b"") for data in (memo.ours, memo.theirs, memo.result))
        entry = None if result is None else store.add(memo.mode, result)
        return Recalled(entry, (mine, others, answer), only_rules_changed)


def _lines(data: bytes | None) -> set[bytes]:
    return set(lines.split(data or b""))


def _carry(result: bytes, then: bytes, now: bytes, may_skip: bool, reworded: set[bytes]) -> bytes | None:
    """Apply the change from `then` to `now`. With `may_skip`, not to lines that the person replaced.

    As in git, an edit needs the lines around it unchanged, or it is a new conflict. A line that the rules have
    `reworded` does not.
    """
    if is_binary(result):
        return None
    old, new, target = lines.split(then), lines.split(now), lines.split(result)
    kept, present = lines.matches(old, target), lines.matches(new, target)
    kept |= {-1: -1, len(old): len(target)}
    for hunk in reversed(lines.hunks(old, new)):
        removed, added = range(hunk.start, hunk.end), range(hunk.new_start, hunk.new_end)
        is_there = bool(added) and all(index in present for index in added)
        if not any(index in kept for index in removed) and (is_there or (removed and may_skip)):
            continue
        margin = 0 if removed and reworded.issuperset(old[hunk.start : hunk.end]) else 1
        place = find_run(kept, range(hunk.start - margin, hunk.end + margin))
        if place is None:
            return None
        target[place.start + margin : place.stop - margin] = new[hunk.new_start : hunk.new_end]
    return b"".join(target)

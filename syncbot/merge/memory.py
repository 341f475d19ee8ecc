"""Remembers how a person resolved each conflicted file, so that a merge that is redone asks nothing twice.

Git's rerere matches the text of a conflict, which any change of the rules alters. Here a resolution is filed under
upstream's untranslated blob, and whatever has changed on either side since is carried over onto it.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from syncbot import lines
from syncbot.cache import digest
from syncbot.documents import FORMAT_VERSION
from syncbot.editing import write_atomically
from syncbot.git import Entry, Git
from syncbot.merge.ort import OURS, THEIRS
from syncbot.merge.store import Store
from syncbot.translate.translator import is_binary


class _Memo(msgspec.Struct):
    version: int
    ours: bytes | None
    theirs: bytes | None
    theirs_source: str
    mode: str
    result: bytes | None


class Recalled(NamedTuple):
    entry: Entry | None
    """None where the person removed the file."""


class Memory:
    """Kept in the git directory, and shared by its work trees."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._folder = Path(
            git.text("rev-parse", "--path-format=absolute", "--git-common-dir"), "syncbot", "resolutions"
        )

    def _file(self, path: str, sources: tuple[str, str]) -> Path:
        return self._folder / digest(path, sources[0])

    def remember(self, path: str, stages: Mapping[int, Entry], sources: tuple[str, str], result: Entry | None) -> None:
        entries = (stages.get(OURS), stages.get(THEIRS), result)
        blobs = self._git.blobs(entry.oid for entry in entries if entry)
        if not stages or any(entry and not (entry.is_file and entry.oid in blobs) for entry in entries):
            return
        ours, theirs, data = (blobs[entry.oid] if entry else None for entry in entries)
        memo = _Memo(FORMAT_VERSION, ours, theirs, sources[1], result.mode if result else "", data)
        with suppress(OSError):
            write_atomically(self._file(path, sources), msgspec.msgpack.encode(memo))

    def recall(self, store: Store, path: str, stages: Mapping[int, Entry], sources: tuple[str, str]) -> Recalled | None:
        try:
            memo = msgspec.msgpack.decode(self._file(path, sources).read_bytes(), type=_Memo)
        except (OSError, msgspec.DecodeError):
            return None
        if memo.version != FORMAT_VERSION or not stages or not all(entry.is_file for entry in stages.values()):
            return None
        ours, theirs = (store.read(stages[stage]) if stage in stages else None for stage in (OURS, THEIRS))
        result, only_rules_changed = memo.result, memo.theirs_source == sources[1]
        for then, now, may_skip in ((memo.ours, ours, False), (memo.theirs, theirs, only_rules_changed)):
            if then == now or (result is None and may_skip):
                continue
            result = _carry(result, then, now, may_skip) if result is not None and then and now else None
            if result is None:
                return None
        return Recalled(None if result is None else store.add(memo.mode, result))


def _carry(result: bytes, then: bytes, now: bytes, may_skip: bool) -> bytes | None:
    """Apply the change from `then` to `now`. With `may_skip`, not to lines that the person replaced."""
    if is_binary(result):
        return None
    old, new, target = lines.split(then), lines.split(now), lines.split(result)
    kept, present = lines.matches(old, target), lines.matches(new, target)
    for hunk in reversed(lines.hunks(old, new)):
        places = [kept.get(index) for index in range(hunk.start, hunk.end)]
        added = range(hunk.new_start, hunk.new_end)
        is_there = all(index in present for index in added)
        if not places and is_there:
            continue
        if not places:  # an insertion needs both of its neighbours, still side by side
            above = kept.get(hunk.start - 1) if hunk.start else -1
            below = kept.get(hunk.start) if hunk.start < len(old) else len(lines.split(result))
            if above is None or below != above + 1:
                return None
            target[below:below] = new[hunk.new_start : hunk.new_end]
        elif places[0] is not None and places == list(range(places[0], places[0] + len(places))):
            target[places[0] : places[0] + len(places)] = new[hunk.new_start : hunk.new_end]
        elif any(place is not None for place in places) or not (may_skip or (added and is_there)):
            return None
    return b"".join(target)

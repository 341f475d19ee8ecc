"""Remembers how a person resolved each conflicted file, so that a merge that is redone asks nothing twice.

Git's rerere matches the text of a conflict, which any change of the rules alters. Here a resolution is filed under
upstream's untranslated blob, and whatever has changed on either side since is carried over onto it.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from syncbot.errors import SyncbotError
from syncbot.fork.repository import HOME
from syncbot.formats.documents import FORMAT_VERSION
from syncbot.formats.editing import write_atomically
from syncbot.git.blob_store import BlobStore
from syncbot.git.ort import BASE, OURS, THEIRS
from syncbot.git.runner import EXECUTABLE, FILE, Git, TreeEntry
from syncbot.merge.catch_up import find_run
from syncbot.system.cache import digest
from syncbot.system.encoding import decode, encode
from syncbot.text import lines
from syncbot.text.language import is_binary

SHARED_ANSWERS = f"{HOME}/answers"


class _Memo(msgspec.Struct):
    version: int
    ours: bytes | None
    theirs: bytes | None
    theirs_source: str
    mode: str
    result: bytes | None
    reason: str = ""


class _SharedMemo(msgspec.Struct, kw_only=True):
    """A memo as text that a reviewer can read. The two sides are given as edits of the answer."""

    version: int
    path: str
    reason: str
    theirs_source: str
    mode: str
    ours: list[lines.Edit] | None
    theirs: list[lines.Edit] | None
    result: list[str] | None


class Recalled(NamedTuple):
    entry: TreeEntry | None
    """None where the person removed the file."""
    then: tuple[str, str, str]
    """The fork's file, upstream's and the answer, as the person had them."""
    is_upstream_the_same: bool
    reason: str
    """Who gave the answer and why, if they said."""


class Memory:
    """Kept in the git directory, and shared by its work trees. The fork's own folder has those that were shared."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._folder = Path(
            git.text("rev-parse", "--path-format=absolute", "--git-common-dir"), "syncbot", "resolutions"
        )

    def _file(self, path: str, source: str) -> Path:
        return self._folder / digest(path, source)

    def shared_file(self, path: str, source: str) -> Path:
        """`source` is upstream's blob at the start of the range."""
        return self._git.directory / SHARED_ANSWERS / f"{digest(path, source)}.json"

    def _own(self, path: str, source: str) -> _Memo | None:
        try:
            return msgspec.msgpack.decode(self._file(path, source).read_bytes(), type=_Memo)
        except (OSError, msgspec.DecodeError):
            return None

    def _shared(self, path: str, source: str) -> _Memo | None:
        file = self.shared_file(path, source)
        try:
            memo = msgspec.convert(json.loads(file.read_bytes()), _SharedMemo)
            ours, theirs = (_edited(memo.result or [], edits) for edits in (memo.ours, memo.theirs))
            result = _edited(memo.result or [], None if memo.result is None else [])
            if result is not None and memo.mode not in (FILE, EXECUTABLE):
                raise ValueError(f"{memo.mode} is not the mode of a file")
        except FileNotFoundError:
            return None
        except (ValueError, RecursionError) as error:
            raise SyncbotError(
                f"a shared answer cannot be read: {error}", "Remove that file.", file=str(file)
            ) from None
        return _Memo(memo.version, ours, theirs, memo.theirs_source, memo.mode, result, memo.reason)

    def share(self, path: str, source: str) -> bool:
        """Write this clone's answer into the fork's folder, if it has one."""
        memo = self._own(path, source)
        if memo is None:
            return False
        result = lines.split(decode(memo.result or b""))
        ours, theirs = (
            None if it is None else lines.edits(result, lines.split(decode(it))) for it in (memo.ours, memo.theirs)
        )
        shared = _SharedMemo(
            version=memo.version,
            path=path,
            reason=memo.reason,
            theirs_source=memo.theirs_source,
            mode=memo.mode,
            ours=ours,
            theirs=theirs,
            result=None if memo.result is None else result,
        )
        write_atomically(
            self.shared_file(path, source), f"{json.dumps(msgspec.to_builtins(shared), indent=1)}\n".encode()
        )
        return True

    def remember(
        self,
        path: str,
        stages: Mapping[int, TreeEntry],
        sources: tuple[str, str],
        result: TreeEntry | None,
        reason: str = "",
    ) -> None:
        entries = (stages.get(OURS), stages.get(THEIRS), result)
        blobs = self._git.blobs(entry.oid for entry in entries if entry)
        if not stages or any(entry and not (entry.is_file and entry.oid in blobs) for entry in entries):
            return
        ours, theirs, data = (blobs[entry.oid] if entry else None for entry in entries)
        memo = _Memo(FORMAT_VERSION, ours, theirs, sources[1], result.mode if result else "", data, reason)
        with suppress(OSError):
            write_atomically(self._file(path, sources[0]), msgspec.msgpack.encode(memo))

    def recall(
        self, store: BlobStore, path: str, stages: Mapping[int, TreeEntry], sources: tuple[str, str]
    ) -> Recalled | None:
        memo = self._own(path, sources[0]) or self._shared(path, sources[0])
        if (
            memo is None
            or memo.version != FORMAT_VERSION
            or not stages
            or not all(entry.is_file for entry in stages.values())
        ):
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
        return Recalled(entry, (mine, others, answer), only_rules_changed, memo.reason)


def _edited(text_lines: list[str], edits: list[lines.Edit] | None) -> bytes | None:
    return None if edits is None else encode("".join(lines.spliced(text_lines, edits)))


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

"""Applies patches to a copy of the engine's files in memory, hunk by hunk.

As for `git apply`, a hunk may have moved, but every line of its context must match. It is already upstream only when
its whole result is there, context and all: a hunk that is dropped by mistake fails on a GPU, long afterwards.
"""

from typing import Literal

import msgspec

from syncbot.audit.patches.reading import FilePatch, PatchHunk
from syncbot.audit.patches.source import EngineSource
from syncbot.system.encoding import decode
from syncbot.text import lines
from syncbot.text.wording import excerpt

HunkOutcome = Literal["applies", "already-upstream", "conflicts", "unchecked"]


class HunkResult(msgspec.Struct, kw_only=True):
    file: str
    header: str
    line: int | None
    """In the patch."""
    status: HunkOutcome
    detail: str


class Scratch:
    """Each patch meets the files as the earlier ones left them."""

    def __init__(self, source: EngineSource, strip: int) -> None:
        self._source = source
        self._strip = strip
        self._files: dict[str, list[str] | None] = {}

    def _lines(self, path: str) -> list[str] | None:
        if path not in self._files:
            data = self._source.read(self._in_source(path))
            self._files[path] = None if data is None else lines.split(decode(data))
        return self._files[path]

    def texts(self) -> dict[str, str | None]:
        """The files that the patches name, as they are now, by their paths in the source. None is no file."""
        return {self._in_source(path): None if text is None else "".join(text) for path, text in self._files.items()}

    def _in_source(self, path: str) -> str:
        return "/".join(path.split("/")[self._strip :])

    def apply(self, patch: FilePatch) -> list[HunkResult]:
        if patch.is_binary:
            return _whole(patch, "unchecked", "it is binary")
        if patch.old is None:
            return self._create(patch)
        text = self._lines(patch.old)
        if patch.new is None:
            return self._delete(patch, text)
        was_renamed = text is None
        text = self._lines(patch.new) if was_renamed else text
        if text is None:
            return _whole(patch, "conflicts", "the engine has no such file")
        self._files[patch.old] = None
        self._files[patch.new] = text
        if not patch.hunks:
            return _whole(patch, "already-upstream" if was_renamed else "applies", "only its name or mode changes")
        results, shift = [], 0
        for hunk in patch.hunks:
            length = len(text)
            status, detail = _apply_hunk(text, hunk, hunk.start - bool(hunk.before) + shift)
            shift += len(text) - length
            results.append(
                HunkResult(file=patch.path, header=hunk.header, line=hunk.line, status=status, detail=detail)
            )
        return results

    def _create(self, patch: FilePatch) -> list[HunkResult]:
        existing, content = self._lines(patch.path), [line for hunk in patch.hunks for line in hunk.after]
        if existing is None:
            self._files[patch.path] = content
            return _whole(patch, "applies", "a new file")
        if existing == content:
            return _whole(patch, "already-upstream", "the engine has the same file")
        return _whole(patch, "conflicts", "the engine has another file of this name")

    def _delete(self, patch: FilePatch, text: list[str] | None) -> list[HunkResult]:
        if text is None:
            return _whole(patch, "already-upstream", "the file is gone")
        if text != [line for hunk in patch.hunks for line in hunk.before]:
            return _whole(patch, "conflicts", "the file that it deletes has changed")
        self._files[patch.path] = None
        return _whole(patch, "applies", "it deletes the file")


def _whole(patch: FilePatch, status: HunkOutcome, detail: str) -> list[HunkResult]:
    """One outcome for all of a file's hunks."""
    places = [(hunk.header, hunk.line) for hunk in patch.hunks] or [("", patch.line or 1)]
    return [HunkResult(file=patch.path, header=each, line=line, status=status, detail=detail) for each, line in places]


def _apply_hunk(text: list[str], hunk: PatchHunk, expected: int) -> tuple[HunkOutcome, str]:
    """Changes `text` in place if the hunk applies."""
    before, after = hunk.before, hunk.after
    done = _places(text, after) if after else []
    # The result of a hunk that only adds can hold its context unbroken; that is no second place to apply it.
    places = [
        start
        for start in _places(text, before)
        if _is_anchored(hunk, start, start + len(before) == len(text))
        and not any(each <= start and start + len(before) <= each + len(after) for each in done)
    ]
    if places:
        start = min(places, key=lambda place: abs(place - expected))
        text[start : start + len(before)] = after
        offset = f", {start - expected:+} from where it says" if start != expected else ""
        return "applies", f"at line {start + 1}{offset}"
    if done and (hunk.added or not _places(text, before)):
        return "already-upstream", f"at line {min(done, key=lambda place: abs(place - expected)) + 1}"
    return "conflicts", _why_not(text, hunk)


def _places(text: list[str], wanted: list[str]) -> list[int]:
    last = len(text) - len(wanted)
    starts = (start for start in range(last + 1) if not wanted or text[start] == wanted[0])
    return [start for start in starts if text[start : start + len(wanted)] == wanted]


def _is_anchored(hunk: PatchHunk, start: int, reaches_the_end: bool) -> bool:
    """Git holds a hunk that begins at the top to the top, and one with no context after it to the end."""
    return (hunk.start > 1 or start == 0) and (hunk.kinds.endswith(" ") or reaches_the_end)


def _why_not(text: list[str], hunk: PatchHunk) -> str:
    known = {line.strip() for line in text} | {""}
    new_lines = {line.strip() for line in hunk.added} - {line.strip() for line in hunk.before}
    absent = next((line for line in (*hunk.removed, *hunk.before) if line.strip() not in known), None)
    cause = f"the engine no longer has `{excerpt(absent)}`" if absent else "its lines no longer stand together there"
    if new_lines - {""} and new_lines <= known:
        return f"{cause}; its added lines are in the file, so read it before you drop the hunk"
    return cause

"""Asks git what changed between two trees, in a form that no setting of the user's can alter, and reads the answer."""

import os
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from syncbot.git.runner import Git, TreeEntry
from syncbot.system.cache import digest
from syncbot.system.encoding import decode
from syncbot.text.lines import Hunk

RenameDetection = Literal["none", "exact", "similar"]
"""Only `similar` reads the files' content."""

_RENAME_OPTIONS = {"none": "--no-renames", "exact": "--find-renames=100%", "similar": "--find-renames"}
_FILE_OPTIONS = ("--raw", "-z", "-l0", "--no-relative", "--ignore-submodules=none", f"-O{os.devnull}")
_LINE_OPTIONS = (
    *("--patch", "--unified=0", "--inter-hunk-context=0", "--diff-algorithm=myers", "--indent-heuristic"),
    *("--no-ext-diff", "--no-textconv", "--submodule=short"),
)
_RECORD = re.compile(rb":(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]+)|[A-Z])\0([^\0]+)\0")
_HUNK = re.compile(rb"(?m)^(?:@@)? -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_PATCH_START = b"diff --git "
_SHORTEST_ID = 7


class FileDiff(NamedTuple):
    """What happened to one file. `old` is absent for a new file, and `new` for a deleted one."""

    old_path: str
    path: str
    """It differs from `old_path` only in a rename."""
    old: TreeEntry | None
    new: TreeEntry | None
    hunks: bytes = b""

    @property
    def is_rename(self) -> bool:
        return self.old_path != self.path

    @property
    def added(self) -> list[str]:
        return self._lines("+")

    @property
    def removed(self) -> list[str]:
        return self._lines("-")

    @property
    def ranges(self) -> list[Hunk]:
        """Where the removed and the added lines are, counted from 0."""
        found = []
        for old, removed, new, added in (map(int, hunk.groups(b"1")) for hunk in _HUNK.finditer(self.hunks)):
            start, new_start = old - bool(removed), new - bool(added)
            found.append(Hunk(start, start + removed, new_start, new_start + added))
        return found

    def _lines(self, sign: str) -> list[str]:
        return [line[1:] for line in decode(self.hunks).split("\n") if line.startswith(sign)]


def diff_options(renames: RenameDetection, with_lines: bool = False) -> tuple[str, ...]:
    """The options whose output `read_diffs` reads."""
    return (*_FILE_OPTIONS, _RENAME_OPTIONS[renames], "--no-color", *(_LINE_OPTIONS if with_lines else ()))


def tree_diffs(
    git: Git, old: str, new: str, renames: RenameDetection = "none", with_lines: bool = False
) -> list[FileDiff]:
    """The files that differ between two trees or commits. Where git lacks a blob, only exact renames are found."""
    arguments = ("-r", "--no-abbrev", old, new, "--")
    if renames == "similar":
        result = git.attempt("diff-tree", *diff_options(renames, with_lines), *arguments)
        return read_diffs(result.output, 0)[0] if result.status == 0 else tree_diffs(git, old, new, "exact")
    return read_diffs(git.run("diff-tree", *diff_options(renames, with_lines), *arguments), 0)[0]


def change_id(files: Iterable[FileDiff]) -> str:
    """Equal for two changes that add and remove the same lines of the same files, as a rebased commit does.

    `files` must have their lines, and their renames. The history stores it, so it must never be computed otherwise.
    """
    parts = []
    for file in sorted(files, key=lambda each: each.path):
        content = file.new.oid[:_SHORTEST_ID] if file.new and not file.hunks.strip() and not file.is_rename else ""
        parts.append(digest(file.old_path, file.path, file.new.mode if file.new else "", content))
        parts += (digest(*file.removed), digest(*file.added))
    return digest(*parts)


def tree_patch(git: Git, old: str, new: str) -> bytes:
    """What differs between two trees, as `git apply` takes it."""
    options = ("--patch", "--binary", "--unified=3", "--find-renames", "--no-color", "--no-ext-diff", "--no-textconv")
    return git.run("diff-tree", "-r", *options, "--src-prefix=a/", "--dst-prefix=b/", old, new, "--")


def read_diffs(output: bytes, position: int) -> tuple[list[FileDiff], int]:
    """The files that are listed at a position, and where they end.

    Paths come from the list, in which git never quotes them. The patches follow it, in the same order.
    """
    files = []
    while record := _RECORD.match(output, position):
        old_mode, new_mode, old_oid, new_oid, old_path, path = map(decode, record.groups(b""))
        files.append(FileDiff(old_path or path, path, _entry(old_mode, old_oid), _entry(new_mode, new_oid)))
        position = record.end()
    if not output.startswith(b"\0" + _PATCH_START, position):
        return files, position
    # A file's own lines come after a sign, so none of them can start with a NUL, a patch's header or a hunk's.
    end = output.find(b"\n\0", position) + 1 or len(output)
    hunks = (patch.partition(b"\n@@")[2] for patch in output[position:end].split(b"\n" + _PATCH_START))
    return [file._replace(hunks=b"\n".join(next(hunks, b"") for _ in range(_patches(file)))) for file in files], end


def _entry(mode: str, oid: str) -> TreeEntry | None:
    return TreeEntry(mode, oid) if int(mode) else None


def _patches(file: FileDiff) -> int:
    """Where a file, a link and a submodule turn into one another, git shows a deletion and then a creation."""
    return 2 if file.old and file.new and file.old.mode[:2] != file.new.mode[:2] else 1

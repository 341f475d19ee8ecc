"""Reads the index, with the marks by which git looks away from a file in the work tree."""

from pathlib import Path
from typing import NamedTuple

from syncbot.git.runner import Git, TreeEntry

_BASE, _THEIRS = "1", "3"


class IndexEntry(NamedTuple):
    entry: TreeEntry
    """For a path in conflict, the fork's blob with the mode that a merge would give it."""
    is_skipped: bool
    """It is outside a sparse checkout, or marked `skip-worktree`."""
    is_assumed: bool
    """It is marked `assume-unchanged`."""

    @property
    def is_hidden(self) -> bool:
        return self.is_skipped or self.is_assumed


def read_index(git: Git, *paths: str) -> dict[str, IndexEntry]:
    index: dict[str, IndexEntry] = {}
    base_modes: dict[str, str] = {}
    for record in git.records("ls-files", "-z", "-v", "--stage", "--", *paths):
        details, path = record.split("\t", 1)
        tag, mode, oid, stage = details.split()
        if stage == _BASE:
            base_modes[path] = mode
        elif stage == _THEIRS and path in index:
            ours = index[path].entry
            mode, oid = mode if ours.mode == base_modes.get(path) else ours.mode, ours.oid
        index[path] = IndexEntry(TreeEntry(mode, oid), tag in "Ss", tag.islower())
    return index


def unmerged(git: Git) -> set[str]:
    return {record.split("\t", 1)[1] for record in git.records("ls-files", "-z", "--unmerged")}


def not_checked_out(git: Git, *folders: str) -> dict[str, TreeEntry]:
    """The files that are only in the index, as outside a sparse checkout. Their absence is no deletion."""
    index = read_index(git, *folders)
    return {path: each.entry for path, each in index.items() if each.is_hidden and not is_on_disk(git.directory, path)}


def is_inside(root: Path, path: str) -> bool:
    """Whether the way to a path is through real folders only, not through a link."""
    return not any((root / parent).is_symlink() for parent in Path(path).parents[:-1])


def is_on_disk(root: Path, path: str) -> bool:
    """Whether the work tree has a file or a link at a path."""
    return ((root / path).is_symlink() or (root / path).is_file()) and is_inside(root, path)

"""What each upstream commit did to each file, with renames followed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

from syncbot.git.history import Commit
from syncbot.git.renames import follow_files
from syncbot.git.runner import TreeEntry
from syncbot.translate.mirror import MirrorFile
from syncbot.translate.paths import Paths


@dataclass(eq=False)
class FileChange:
    """One commit's change to one file. `old` is absent for a new file, and `new` for a deleted one."""

    commit: Commit
    old: MirrorFile | None
    new: MirrorFile | None
    thread: list["FileChange"] = field(default_factory=list, repr=False)
    """Every change to this file under any of its names, oldest first."""

    @property
    def file(self) -> MirrorFile:
        file = self.new or self.old
        assert file is not None
        return file

    @property
    def later(self) -> list["FileChange"]:
        return self.thread[self.thread.index(self) + 1 :]

    @property
    def last(self) -> "FileChange":
        return self.thread[-1]

    @property
    def is_rename(self) -> bool:
        return self.old is not None and self.old.path != self.file.path

    @property
    def names(self) -> list[str]:
        """The paths that the file has had in the mirror, newest first."""
        files = (file for change in reversed(self.thread) for file in (change.new, change.old) if file)
        return list(dict.fromkeys(file.path for file in files))


def by_file(changes: Iterable[FileChange]) -> list[list[FileChange]]:
    threads: dict[FileChange, list[FileChange]] = {}
    for change in changes:
        threads.setdefault(change.thread[0], []).append(change)
    return list(threads.values())


def file_changes(commits: Sequence[Commit], paths: Paths) -> dict[str, list[FileChange]]:
    """The changes of each commit, by its id."""

    def placed(path: str, entry: TreeEntry | None) -> MirrorFile | None:
        if entry is None:
            return None
        fork_path, treatment, rule = paths.place(path)
        return MirrorFile(fork_path, path, entry, treatment, rule)

    changes = {
        (commit.id, diff): FileChange(commit, placed(diff.old_path, diff.old), placed(diff.path, diff.new))
        for commit in commits
        for diff in commit.files
    }
    for events in chain.from_iterable(follow_files(commits).values()):
        thread = [changes[commit.id, diff] for commit, diff in events]
        for change in thread:
            change.thread = change.thread or thread
    return {commit.id: [changes[commit.id, diff] for diff in commit.files] for commit in commits}

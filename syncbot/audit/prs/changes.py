"""What each upstream commit did to each file, with renames followed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from syncbot.git.runner import Git, TreeEntry
from syncbot.git.upstream import Commit
from syncbot.translate.mirror import MirrorFile
from syncbot.translate.paths import Paths

_DIFF = ("diff-tree", "--stdin", "--always", "--root", "-r", "-z", "--raw", "--no-abbrev")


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


def read_changes(upstream: Git, commits: Sequence[Commit], paths: Paths) -> dict[str, list[FileChange]]:
    """The changes of each commit, by its id."""

    def placed(path: str, mode: str, oid: str) -> MirrorFile | None:
        if not int(mode):
            return None
        fork_path, treatment, rule = paths.place(path)
        return MirrorFile(fork_path, path, TreeEntry(mode, oid), treatment, rule)

    by_id = {commit.id: commit for commit in commits}
    changes: dict[str, list[FileChange]] = {commit.id: [] for commit in commits}
    records, current = _records(upstream, commits), ""
    for record in records:
        if not record.startswith(":"):
            current = record.split()[0]
            continue
        old_mode, new_mode, old_oid, new_oid, status = record[1:].split()
        old_path = next(records)
        new_path = next(records) if status.startswith("R") else old_path
        old, new = placed(old_path, old_mode, old_oid), placed(new_path, new_mode, new_oid)
        changes[current].append(FileChange(by_id[current], old, new))
    _thread(list(changes.values()))
    return changes


def _records(upstream: Git, commits: Sequence[Commit]) -> Iterator[str]:
    """Git fails at a blob that the clone lacks. Only the commits that need one make do with exact renames."""
    pairs = "".join(f"{commit.id} {commit.parent or ''}".strip() + "\n" for commit in commits).encode()
    result = upstream.attempt(*_DIFF, "-M", "-l0", stdin=pairs)
    if result.status == 0:
        yield from result.records()
    elif len(commits) > 1:
        yield from _records(upstream, commits[: len(commits) // 2])
        yield from _records(upstream, commits[len(commits) // 2 :])
    else:
        yield from upstream.records(*_DIFF, "-M100%", stdin=pairs)


def _thread(commits: Sequence[Sequence[FileChange]]) -> None:
    """Join the changes of each file. One that is deleted and comes back is the same file."""
    threads: dict[str, list[FileChange]] = {}
    for changes in commits:
        for change in changes:
            change.thread = threads.pop((change.old or change.file).upstream_path, [])
            change.thread.append(change)
        threads |= {change.file.upstream_path: change.thread for change in changes}

"""The project as it was at earlier syncs.

A merge sees the fork before it, and so knows that a name which is gone was the project's own. The audit must know as
much, however many commits and syncs later, or the merge's errors would vanish unmended.
"""

from collections.abc import Iterator
from typing import NamedTuple

from syncbot.audit.python.modules import is_program
from syncbot.errors import SyncbotError
from syncbot.fork.pending_merge import MergeRecords
from syncbot.fork.repository import HOME, Fork
from syncbot.git.runner import Git
from syncbot.git.trees import source_file, stand_in
from syncbot.ledgers.history import History
from syncbot.text.source import SourceTree
from syncbot.translate.mirror import Mirror


class Past(NamedTuple):
    """The commits that this clone has, newest first."""

    starts: list[str]
    """The fork's, before each sync."""
    ends: list[str]
    """Upstream's, at both ends of each sync."""
    lacking: list[str]
    """The fork's commits before a sync that this clone does not have."""


def find_past(fork: Fork, mirror: Mirror) -> Past:
    syncs = fork.ledgers.read(History).syncs
    starts = [sync.fork for sync in syncs]
    ends = [end for sync in syncs if sync.previous for end in (sync.previous, sync.picked or sync.cutoff)]
    if pending := MergeRecords(fork).pending():
        starts.append(pending.start)
        ends += pending.report.old, pending.report.new
    wanted = [start for start in starts if start]
    found = _at_hand(fork.git, wanted)
    others = _at_hand(mirror.upstream, [end for end in ends if end != mirror.commit])
    return Past(found, others, [start for start in wanted if start not in found])


def _at_hand(git: Git, commits: list[str]) -> list[str]:
    return [commit for commit in dict.fromkeys(reversed(commits)) if git.resolve(commit)]


def past_files(past: Past, git: Git, files: SourceTree, mirror: Mirror) -> list[SourceTree]:
    """For each commit, the files that no later version has. Only programs have their content."""
    return [*_of_the_fork(past.starts, git, files), *_of_upstream(past.ends, mirror)]


def _of_the_fork(commits: list[str], git: Git, files: SourceTree) -> Iterator[SourceTree]:
    seen = {(path, file.digest) for path, file in files.items()}
    for commit in commits:
        tree = git.tree(commit).items()
        gone = {path: each for path, each in tree if (path, each.oid) not in seen and not path.startswith(f"{HOME}/")}
        seen.update((path, each.oid) for path, each in gone.items())
        blobs = git.blobs(each.oid for path, each in gone.items() if each.is_file and is_program(path))
        yield SourceTree(
            {path: source_file(path, mode, blobs.get(oid, stand_in(oid))) for path, (mode, oid) in gone.items()}
        )


def _of_upstream(commits: list[str], mirror: Mirror) -> Iterator[SourceTree]:
    seen = {(path, file.source) for path, file in mirror.files.items()}
    for commit in commits:
        try:
            then = mirror.at(commit)
        except SyncbotError:  # Today's rules need not fit an old layout.
            continue
        gone = {path: file for path, file in then.files.items() if (path, file.source) not in seen}
        seen.update((path, file.source) for path, file in gone.items())
        followed = (path for path, file in gone.items() if file.treatment in ("carried", "theirs"))
        contents = then.read([path for path in followed if is_program(path)])
        yield SourceTree(
            {
                path: source_file(path, file.source.mode, contents.get(path, stand_in(file.source.oid)))
                for path, file in gone.items()
            }
        )

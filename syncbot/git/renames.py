"""Finds the files that were renamed between two trees, and follows a file through its names along commits."""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from syncbot.git.blob_store import BlobStore
from syncbot.git.diffs import FileDiff, tree_diffs
from syncbot.git.history import Commit
from syncbot.git.runner import TreeEntry
from syncbot.system.cache import Cache, digest


class FileEvent(NamedTuple):
    commit: Commit
    diff: FileDiff


def renames_between(store: BlobStore, old: Mapping[str, TreeEntry], new: Mapping[str, TreeEntry]) -> dict[str, str]:
    """For each path of the new tree that git takes for a renamed file, the old path."""
    gone, come = ({path: a[path] for path in a.keys() - b.keys()} for a, b in ((old, new), (new, old)))
    if not gone or not come:
        return {}

    def ask_git() -> str:
        before, after = store.write_trees(gone, come)
        diffs = tree_diffs(store.git, before, after, "similar")
        return json.dumps({diff.path: diff.old_path for diff in diffs if diff.is_rename})

    key = digest(repr(sorted(gone.items())), repr(sorted(come.items())))
    return dict(json.loads(Cache("renames").text_of(key, ask_git)))


def follow_files(commits: Iterable[Commit]) -> dict[str, list[list[FileEvent]]]:
    """By its last path, the thread of each file: all that happened to it, oldest first like the commits.

    A file that is deleted and comes back is the same file. One that is deleted, and whose path another is renamed to,
    shares that one's events from then on. Its thread is listed after the other's.
    """
    threads: dict[str, list[list[FileEvent]]] = {}
    for commit in commits:
        for diff in commit.files:
            joined = threads.pop(diff.old_path, [[]]) + threads.get(diff.path, [])
            threads[diff.path], event = joined, FileEvent(commit, diff)
            for thread in joined:
                thread.append(event)
    return threads

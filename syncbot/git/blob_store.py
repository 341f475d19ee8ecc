"""The blobs of a merge: the fork's, and new ones that are written to git in batches."""

from collections.abc import Iterable, Mapping
from functools import partial

from syncbot.errors import SyncbotError
from syncbot.git.runner import SUBMODULE, Git, TreeEntry
from syncbot.system.parallel import in_threads


class BlobStore:
    def __init__(self, git: Git) -> None:
        self.git = git
        self._known: dict[str, bytes] = {}
        self._unwritten: list[bytes] = []

    def add(self, mode: str, data: bytes) -> TreeEntry:
        oid = self.git.blob_id(data)
        if oid not in self._known:
            self._known[oid] = data
            self._unwritten.append(data)
        return TreeEntry(mode, oid)

    def load(self, entries: Iterable[TreeEntry | None]) -> None:
        """Read many blobs at once, ahead of `read`."""
        oids = (entry.oid for entry in entries if entry and entry.mode != SUBMODULE)
        self._known |= self.git.blobs(oid for oid in oids if oid not in self._known)

    def has(self, entry: TreeEntry) -> bool:
        """Whether `load` found the blob."""
        return entry.oid in self._known

    def read(self, entry: TreeEntry) -> bytes:
        if entry.oid not in self._known:
            self.load([entry])
        if entry.oid not in self._known:
            raise SyncbotError(f"the fork lacks the blob {entry.oid}", "Use a complete clone of the fork.")
        return self._known[entry.oid]

    def flush(self) -> None:
        self.git.write_blobs(self._unwritten)
        self._unwritten.clear()

    def write_tree(self, entries: Mapping[str, TreeEntry]) -> str:
        self.flush()
        return self.git.write_tree(entries)

    def write_trees(self, *trees: Mapping[str, TreeEntry]) -> list[str]:
        """Side by side."""
        self.flush()
        return in_threads(*(partial(self.git.write_tree, tree) for tree in trees))

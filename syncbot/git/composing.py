"""Composes trees that upstream never had, such as its cutoff with one later commit and without an earlier one.

Upstream is never written to. The new objects go to a repository in the cache that borrows upstream's. That one has no
work tree and no settings of upstream's, so none of its merge drivers can run.
"""

import os
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from syncbot.git.blob_store import BlobStore
from syncbot.git.ort import OURS, THEIRS, Unmerged, merge_trees
from syncbot.git.runner import Git, TreeEntry
from syncbot.git.upstream import Range
from syncbot.system.cache import Cache, cache_folder, digest
from syncbot.system.encoding import decode, encode
from syncbot.text import conflict_blocks

Winner = Literal["ours", "theirs"]


class Composed(NamedTuple):
    tree: str
    clashes: tuple[str, ...]
    """The paths at which the change did not apply in whole."""


class Composer:
    def __init__(self, upstream: Git) -> None:
        objects = upstream.private_path("objects")
        folder = cache_folder() / "composed" / f"{digest(str(objects), upstream.hash_name)}.git"
        if not (folder / "objects" / "info" / "alternates").exists():
            _create(folder, objects, upstream.hash_name)
        self._own = Git(folder, options=("--git-dir=.", "-c", f"core.attributesFile={os.devnull}"))
        self.git = upstream.with_environment(GIT_OBJECT_DIRECTORY=str(folder / "objects"))
        """Upstream, with the composed trees in it."""

    def apply(self, change: Range, onto: str, winner: Winner = "ours") -> Composed:
        """Make in `onto` the change between two commits or trees. Where they clash, `winner` says whose text stays."""
        if change.old == onto:
            return Composed(change.new, ())
        cache, key = Cache("composed"), digest(*change, onto, winner)
        if stored := cache.get([key]):
            composed = msgspec.msgpack.decode(stored[key], type=tuple[str, list[bytes]])
            if self._own.resolve(composed[0], "tree"):
                return Composed(composed[0], tuple(map(decode, composed[1])))
        store = BlobStore(self._own)
        merged = merge_trees(store, (f"{each}^{{tree}}" for each in (change.old, onto, change.new)))
        for path, conflict in merged.unmerged.items():
            merged.tree.pop(path, None)
            if entry := _won(store, conflict, winner):
                merged.tree[path] = entry
        tree = store.write_tree(merged.tree)
        cache.put({key: msgspec.msgpack.encode((tree, list(map(encode, merged.unmerged))))})
        return Composed(tree, tuple(merged.unmerged))

    def apply_outside(self, change: Range, onto: str, paths: Collection[str]) -> str:
        """The tree that `apply` gives, with these paths as they were."""
        tree = self.apply(change, onto).tree
        if not paths:
            return tree
        entries = {path: entry for path, entry in self._own.tree(tree).items() if path not in paths}
        return self._own.write_tree(
            entries | {path: old for path, old in self._own.tree(onto).items() if path in paths}
        )

    def are_alike(self, first: str, second: str) -> bool:
        """Whether two commits or trees have the same files."""
        return len(set(self._own.text("rev-parse", f"{first}^{{tree}}", f"{second}^{{tree}}").split())) == 1

    def lacks(self, revision: str, change: Range) -> bool:
        """Whether a commit is plainly without a change. Where the two clash, neither this nor `has` is true."""
        composed = self.apply(change, revision)
        return not composed.clashes and not self.are_alike(composed.tree, revision)

    def has(self, revision: str, change: Range) -> bool:
        """Whether a commit has all of a change already."""
        composed = self.apply(change, revision)
        return not composed.clashes and self.are_alike(composed.tree, revision)


def _create(folder: Path, objects: Path, hash_name: str) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as parent:
        Git(Path(parent)).run("init", "--quiet", "--bare", "--template=", f"--object-format={hash_name}", "new")
        Path(parent, "new", "objects", "info", "alternates").write_bytes(os.fsencode(objects) + b"\n")
        with suppress(OSError):  # another process was faster
            Path(parent, "new").rename(folder)


def _won(store: BlobStore, conflict: Unmerged, winner: Winner) -> TreeEntry | None:
    entry = conflict.stages.get(OURS if winner == "ours" else THEIRS)
    if entry is None or not conflict.blocks:
        return entry
    text = conflict_blocks.taking(conflict.segments, winner)
    if not conflict.segments[-1] and not store.read(entry).endswith(b"\n"):
        text = text.removesuffix("\n").removesuffix("\r")  # git ends each block's last line
    return store.add(entry.mode, encode(text))

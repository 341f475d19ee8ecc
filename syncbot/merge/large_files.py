"""Follows the Git LFS pointers that a merge brings to their content, and names those that would dangle."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from syncbot.fork.merge_report import Notice
from syncbot.git import lfs
from syncbot.git.blob_store import BlobStore
from syncbot.git.ort import THEIRS, Merged
from syncbot.git.runner import Git, TreeEntry
from syncbot.text.lfs_pointer import lfs_object

_NO_CONTENT = (
    "Only its LFS pointer is here. Run `git lfs fetch` for it in a clone of upstream, "
    "copy that clone's .git/lfs/objects into the fork's, and run `git lfs checkout`."
)
_NOT_TRACKED = (
    "It is an LFS pointer, but the fork's .gitattributes does not hand it to LFS. Run `git lfs track` for it."
)


def pointers(store: BlobStore, entries: Iterable[tuple[str, TreeEntry]]) -> dict[str, str]:
    """The LFS object of each pointer among files that come from a mirror, and so are in the store already."""
    files = ((path, entry) for path, entry in entries if entry.is_file and store.has(entry))
    return {path: oid for path, entry in files if (oid := lfs_object(store.read(entry)))}


def arriving_pointers(store: BlobStore, before: Mapping[str, TreeEntry], merged: Merged) -> dict[str, str]:
    theirs = {path: conflict.stages[THEIRS] for path, conflict in merged.unmerged.items() if THEIRS in conflict.stages}
    return pointers(store, (item for item in (merged.tree | theirs).items() if before.get(item[0]) != item[1]))


def dangling(
    upstream: Git, store: BlobStore, tree: Mapping[str, TreeEntry], objects: Mapping[str, str]
) -> Iterator[Notice]:
    """`objects` has the LFS object of each pointer that is new in `tree`."""
    if not objects:
        return
    lacking = set(objects.values()) - lfs.stored(store.git, objects.values()).keys()
    lacking -= lfs.stored(upstream, lacking).keys()
    with tempfile.TemporaryDirectory(prefix="syncbot-") as folder:
        aside = store.git.with_environment(GIT_INDEX_FILE=str(Path(folder, "index")))
        aside = aside.with_options("-c", "core.sparseCheckout=false")
        aside.run("read-tree", store.write_tree(tree))
        tracked = lfs.tracked(aside, objects, from_index=True)
    for path, oid in sorted(objects.items()):
        if oid in lacking:
            yield Notice(action="review", path=path, reason=_NO_CONTENT, detail=f"LFS object {oid}")
        if path not in tracked:
            yield Notice(action="review", path=path, reason=_NOT_TRACKED)

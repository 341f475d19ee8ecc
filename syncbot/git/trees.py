"""Reads a work tree or a commit into a `Tree`, without syncbot's own folder."""

import os
import stat
from collections.abc import Mapping
from functools import partial

from syncbot.git import lfs
from syncbot.git.attributes import marker_sizes
from syncbot.git.blob_store import BlobStore
from syncbot.git.index import read_index
from syncbot.git.runner import EXECUTABLE, LINK, SUBMODULE, Git, TreeEntry
from syncbot.system.encoding import encode
from syncbot.text.source import SourceFile, SourceTree

_OWN_FOLDER = ".syncbot/"
_SHA1_LENGTH = 40
_LARGEST_READ = 256 * 1024 * 1024


def source_file(path: str, mode: str, data: bytes) -> SourceFile:
    return SourceFile(path, data, is_link=mode in (LINK, SUBMODULE), is_executable=mode == EXECUTABLE)


def stored_tree(git: Git, revision: str, like: SourceTree | None = None) -> SourceTree:
    """A commit or tree of a repository. What another tree has in common with it is not read or decoded again."""
    return tree_of(BlobStore(git), git.tree(revision), like)


def tree_of(store: BlobStore, entries: Mapping[str, TreeEntry], like: SourceTree | None = None) -> SourceTree:
    """The same for a tree that need not have been written."""
    return _with_marker_sizes(store.git, _stored_files(store, entries, like or {}))


def work_tree(git: Git) -> SourceTree:
    """Tracked files and those that git does not ignore, as they are on disk."""
    index = read_index(git)
    # For a file in LFS the index has the pointer, which is what the mirror has too.
    in_lfs = lfs.tracked_pointers(git, {path: each.entry for path, each in index.items()})
    stored = {
        path: entry
        for path, (entry, is_skipped, _) in index.items()
        if entry.mode == SUBMODULE or (path in in_lfs if os.path.lexists(git.directory / path) else is_skipped)
    }
    trusts_modes = git.text("config", "--type=bool", "--default=true", "core.fileMode") == "true"
    has_links = git.text("config", "--type=bool", "--default=true", "core.symlinks") == "true"
    files = _stored_files(BlobStore(git), stored, {})
    for path in [*(index.keys() - stored.keys()), *git.records("ls-files", "-z", "--others", "--exclude-standard")]:
        mode = index[path].entry.mode if path in index else None
        recorded = None if (has_links if mode == LINK else trusts_modes) else mode
        if not path.startswith(_OWN_FOLDER) and (file := _from_disk(git, path, recorded)):
            files[path] = file
    return _with_marker_sizes(git, files)


def _with_marker_sizes(git: Git, files: Mapping[str, SourceFile]) -> SourceTree:
    size = partial(_marker_size, git)
    for file in files.values():
        file.marker_size = size
    return SourceTree(files)


def _marker_size(git: Git, path: str) -> int:
    return marker_sizes(git, [path])[path]


def _stored_files(
    store: BlobStore, entries: Mapping[str, TreeEntry], like: Mapping[str, SourceFile]
) -> dict[str, SourceFile]:
    """A submodule, or a blob that the repository lacks, is stood in for by its id."""
    entries = {path: entry for path, entry in entries.items() if not path.startswith(_OWN_FOLDER)}
    known = {file.digest: file.data for file in like.values()}
    wanted = [entry for entry in entries.values() if entry.mode != SUBMODULE and entry.oid not in known]
    store.load(wanted)
    blobs = known | {entry.oid: store.read(entry) for entry in wanted if store.has(entry)}
    files = {}
    for path, (mode, oid) in entries.items():
        file, twin = source_file(path, mode, blobs.get(oid, stand_in(oid))), like.get(path)
        if oid in blobs and len(oid) == _SHA1_LENGTH:
            file.digest = oid
        is_same = twin and (twin.digest, twin.is_link, twin.is_executable) == (oid, file.is_link, file.is_executable)
        files[path] = twin if twin and is_same else file
    return files


def stand_in(identity: str) -> bytes:
    """Binary content for a file that cannot be read, equal only to that of the same file."""
    return b"\0" + encode(identity)


def _from_disk(git: Git, path: str, recorded_mode: str | None) -> SourceFile | None:
    place = git.directory / path
    try:
        status = place.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISLNK(status.st_mode):
        return source_file(path, LINK, os.fsencode(place.readlink()))
    if not stat.S_ISREG(status.st_mode):
        return None
    data = place.read_bytes() if status.st_size <= _LARGEST_READ else stand_in(f"{status.st_size} bytes")
    return source_file(path, recorded_mode or (EXECUTABLE if status.st_mode & stat.S_IXUSR else ""), data)

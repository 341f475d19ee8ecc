"""The content that Git LFS keeps beside a repository. It is only ever read from disk, never downloaded."""

import hashlib
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

from syncbot.git.attributes import attribute
from syncbot.git.runner import Git, TreeEntry, nul_joined
from syncbot.text.lfs_pointer import lfs_object

NO_DOWNLOAD = {"GIT_LFS_SKIP_SMUDGE": "1"}
"""With this, git checks out pointers. `fill_in` then puts the content that is at hand in their place."""


def _places(git: Git, objects: Collection[str]) -> dict[str, Path]:
    if not objects:
        return {}
    common = Path(git.text("rev-parse", "--path-format=absolute", "--git-common-dir"))
    folder = common / git.text("config", "--default=lfs", "lfs.storage") / "objects"
    return {oid: folder / oid[:2] / oid[2:4] / oid for oid in objects}


def stored(git: Git, objects: Collection[str]) -> dict[str, Path]:
    """Those of the objects that a repository has undamaged, and where."""
    return {oid: place for oid, place in _places(git, objects).items() if place.is_file() and _sha256(place) == oid}


def _sha256(place: Path) -> str:
    with place.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def copy_content(source: Git, target: Git, objects: Collection[str]) -> None:
    """Copy the objects that the target lacks and the source has."""
    found = stored(source, set(objects) - stored(target, objects).keys())
    for oid, place in _places(target, found).items():
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(found[oid], place.with_suffix(".part")).replace(place)


def tracked(git: Git, paths: Collection[str], *, from_index: bool = False) -> set[str]:
    """The paths that the attributes hand to LFS."""
    return {path for path, value in attribute(git, "filter", paths, from_index=from_index).items() if value == "lfs"}


def tracked_pointers(git: Git, files: Mapping[str, TreeEntry]) -> dict[str, str]:
    """The LFS object of each of these files that is a pointer, and that the attributes hand to LFS."""
    paths = [path for path in tracked(git, files) if files[path].is_file]
    blobs = git.blobs(files[path].oid for path in paths)
    return {path: oid for path in paths if (oid := lfs_object(blobs.get(files[path].oid, b"")))}


def fill_in(git: Git, files: Mapping[str, TreeEntry]) -> None:
    """Of these files, which were just checked out, replace the pointers whose content the repository has."""
    objects = {path: oid for path, oid in tracked_pointers(git, files).items() if (git.directory / path).is_file()}
    at_hand = stored(git, objects.values())
    if paths := [path for path, oid in objects.items() if oid in at_hand]:
        for path in paths:
            (git.directory / path).unlink()  # git would leave a file alone that it has just written
        git.run("checkout-index", "-u", "--ignore-skip-worktree-bits", "-z", "--stdin", stdin=nul_joined(paths))

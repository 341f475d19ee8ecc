"""Reads the paths that a command is given."""

import os
from pathlib import Path

from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork


def from_the_top(fork: Fork, repo: Path, given: str) -> str:
    """A path is read from the current folder, as git does, or else from the top, as findings give it."""
    place = Path(os.path.normpath(repo.resolve() / given))
    if not place.is_relative_to(fork.root):
        raise SyncbotError(f"{given} is outside the fork at {fork.root}", "Give a path in the fork.")
    plain = given.rpartition(":")[0] or given
    if not (repo / plain).exists() and not Path(given).is_absolute() and (fork.root / plain).exists():
        return Path(given).as_posix()
    return place.relative_to(fork.root).as_posix()

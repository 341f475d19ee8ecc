"""Keeps two writers out of one checkout, in ways that survive being killed."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from syncbot.errors import SyncbotError
from syncbot.git.runner import Git

_CLAIM = b"syncbot\n"


@contextmanager
def exclusive(git: Git) -> Iterator[None]:
    """Refuse a second syncbot in this work tree. The system releases the lock when its holder dies."""
    descriptor = os.open(git.private_path("HEAD").parent, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SyncbotError(
                f"another syncbot is working in {git.directory}", "Wait for it to finish, then run this again."
            ) from None
        lock = git.private_path("index.lock")
        if lock.exists() and lock.read_bytes() == _CLAIM:  # only a dead syncbot can have left that
            lock.unlink()
        yield
    finally:
        os.close(descriptor)


def check_index_is_free(git: Git) -> None:
    lock = git.private_path("index.lock")
    if lock.exists():
        raise SyncbotError(
            f"{lock} exists: another git command is running here, or one was killed",
            "Wait for it to finish. If none is running, remove that file.",
        )


@contextmanager
def private_index(git: Git) -> Iterator[Git]:
    """Run git on a copy of the index, which replaces the real one in a single step if all goes well."""
    check_index_is_free(git)
    index = git.private_path("index")
    lock, copy = index.with_name("index.lock"), index.with_name("syncbot-index")
    copy.with_name(f"{copy.name}.lock").unlink(missing_ok=True)
    stream = lock.open("xb")
    try:
        with stream:
            stream.write(_CLAIM)
        shutil.copy2(index, copy)
        yield git.with_environment(GIT_INDEX_FILE=str(copy))
        copy.replace(index)
    finally:
        copy.unlink(missing_ok=True)
        lock.unlink()

"""A cache by content. It is safe to delete and never stale: a key holds all inputs and syncbot's own source."""

import atexit
import hashlib
import json
import os
import sqlite3
import sys
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from syncbot.system.encoding import decode, encode
from syncbot.system.parallel import largest_at_the_ends, parallel_map
from syncbot.system.shipped import PACKAGE

T = TypeVar("T")
R = TypeVar("R")

_KEPT_FOR_SECONDS = 30 * 24 * 3600
_BATCH = 500
_WORTH_A_FORK = 6
_MOST_OPEN = 16
_open: dict[Path, sqlite3.Connection] = {}
"""Opening a database costs as much as thirty queries."""
_lock = threading.RLock()


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "syncbot"


def digest(*parts: str | bytes) -> str:
    """One hash of several values, in which no two lists of values run together."""
    result = hashlib.blake2b(digest_size=16)
    for part in parts:
        data = encode(part) if isinstance(part, str) else part
        result.update(b"%d:%s" % (len(data), data))
    return result.hexdigest()


@cache
def _code_version() -> str:
    sources = sorted(
        f"{folder}/{name}" for folder, _, names in os.walk(PACKAGE) for name in names if name[-3:] == ".py"
    )
    return digest(sys.version, *(Path(source).read_bytes() for source in sources))


def _close_all() -> None:
    with _lock:
        while _open:
            _open.popitem()[1].close()


os.register_at_fork(before=_close_all)  # SQLite forbids the use of a connection on both sides of a fork
atexit.register(_close_all)


class Cache:
    """Named storage for results. Whatever goes wrong with it only costs time."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._path = cache_folder() / f"{name}-{_code_version()}.sqlite"

    def get(self, keys: Iterable[str]) -> dict[str, bytes]:
        """The values that are stored for any of the keys."""
        wanted, found = list(keys), {}
        if not wanted or not (self._path in _open or self._path.exists()):
            return {}
        try:
            with _lock:
                database = self._connect()
                for start in range(0, len(wanted), _BATCH):
                    batch = wanted[start : start + _BATCH]
                    query = f"SELECT key, value, checksum FROM entries WHERE key IN ({','.join('?' * len(batch))})"
                    for key, value, checksum in database.execute(query, batch).fetchall():
                        if isinstance(value, bytes) and zlib.crc32(value) == checksum:
                            found[key] = value
        except sqlite3.OperationalError:  # locked, or read-only
            pass
        except sqlite3.Error:  # damaged
            self._forget()
            with suppress(OSError):
                self._path.unlink()
        return found

    def text_of(self, key: str, compute: Callable[[], str]) -> str:
        """The stored text, or else the computed one, which is then stored."""
        if (known := self.get([key]).get(key)) is not None:
            return decode(known)
        text = compute()
        self.put({key: encode(text)})
        return text

    def map(
        self,
        compute: Callable[[T], R],
        items: Sequence[T],
        key: Callable[[T], str],
        shape: Any,
        size: Callable[[T], int] = lambda _: 0,
    ) -> list[R]:
        """The result for each item, of the type `shape`. Those that are not stored yet are computed on all cores.

        `size` tells the long ones, which are begun first.
        """
        keys = list(map(key, items))
        stored = self.get(keys)
        unknown = {key: item for key, item in zip(keys, items, strict=True) if key not in stored}
        unknown = {key: unknown[key] for key in largest_at_the_ends(unknown, lambda key: size(unknown[key]))}

        def encoded(item: T) -> bytes:
            return json.dumps(msgspec.to_builtins(compute(item))).encode()  # JSON can hold text that is not Unicode

        results = parallel_map(encoded, list(unknown.values()), are_long=len(unknown) >= _WORTH_A_FORK)
        fresh = dict(zip(unknown, results, strict=True))
        self.put(fresh)
        stored |= fresh
        return [msgspec.convert(json.loads(stored[key]), shape, str_keys=True) for key in keys]

    def put(self, values: Mapping[str, bytes]) -> None:
        if not values:
            return
        with suppress(OSError, sqlite3.Error):
            if not self._path.exists():
                self._forget()
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._remove_old_versions()
            with _lock, self._connect() as database:
                rows = ((key, value, zlib.crc32(value)) for key, value in values.items())
                database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)

    def _forget(self) -> None:
        with _lock:
            if database := _open.pop(self._path, None):
                database.close()

    def _connect(self) -> sqlite3.Connection:
        if self._path in _open:
            return _open[self._path]
        if len(_open) >= _MOST_OPEN:
            _close_all()
        database = sqlite3.connect(self._path, timeout=2, check_same_thread=False)
        try:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB, checksum INTEGER)")
        except sqlite3.Error:
            database.close()
            raise
        _open[self._path] = database
        return database

    def _remove_old_versions(self) -> None:
        for other in self._path.parent.glob(f"{self._name}-*.sqlite"):
            if time.time() - other.stat().st_mtime > _KEPT_FOR_SECONDS:
                other.unlink()

"""A cache by content. It is safe to delete and never stale: a key holds all inputs and syncbot's own source."""

import hashlib
import os
import sqlite3
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

from syncbot.system.encoding import decode, encode
from syncbot.system.shipped import PACKAGE

_KEPT_FOR_SECONDS = 30 * 24 * 3600
_BATCH = 500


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
    sources = sorted(PACKAGE.rglob("*.py"))
    return digest(sys.version, *(source.read_bytes() for source in sources))


class Cache:
    """Named storage for results. Whatever goes wrong with it only costs time."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._path = cache_folder() / f"{name}-{_code_version()}.sqlite"

    def get(self, keys: Iterable[str]) -> dict[str, bytes]:
        """The values that are stored for any of the keys."""
        wanted, found = list(keys), {}
        if not self._path.exists():
            return {}
        try:
            with closing(self._connect()) as database:
                for start in range(0, len(wanted), _BATCH):
                    batch = wanted[start : start + _BATCH]
                    query = f"SELECT key, value, checksum FROM entries WHERE key IN ({','.join('?' * len(batch))})"
                    for key, value, checksum in database.execute(query, batch):
                        if isinstance(value, bytes) and zlib.crc32(value) == checksum:
                            found[key] = value
        except sqlite3.OperationalError:  # locked, or read-only
            pass
        except sqlite3.Error:  # damaged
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

    def put(self, values: Mapping[str, bytes]) -> None:
        if not values:
            return
        with suppress(OSError, sqlite3.Error):
            if not self._path.exists():
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._remove_old_versions()
            with closing(self._connect()) as database, database:
                rows = ((key, value, zlib.crc32(value)) for key, value in values.items())
                database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self._path, timeout=2)
        try:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB, checksum INTEGER)")
        except sqlite3.Error:
            database.close()
            raise
        return database

    def _remove_old_versions(self) -> None:
        for other in self._path.parent.glob(f"{self._name}-*.sqlite"):
            if time.time() - other.stat().st_mtime > _KEPT_FOR_SECONDS:
                other.unlink()

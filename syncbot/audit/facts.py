"""Keeps what was learnt from each file's content, within a run and between runs."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import msgspec

from syncbot.audit.source import SourceFile
from syncbot.cache import Cache

T = TypeVar("T")


class FactStore:
    """Without a cache, nothing outlives the store."""

    def __init__(self, cache: Cache | None = None) -> None:
        self._cache = cache
        self._known: dict[str, Any] = {}
        self._stored: dict[str, bytes] = {}
        self._new: dict[str, bytes] = {}
        self._prefetched: set[object] = set()

    def get(
        self, file: SourceFile, extract: Callable[[SourceFile], T], shape: type[T], peers: Iterable[SourceFile]
    ) -> T:
        """`extract(file)`. The first call for an `extract` fetches its results for all `peers` in one query."""
        if self._cache and extract not in self._prefetched:
            self._prefetched.add(extract)
            self._stored |= self._cache.get(_key(extract, peer) for peer in peers)
        key = _key(extract, file)
        if key not in self._known:
            stored = self._stored.pop(key, None)
            self._known[key] = msgspec.msgpack.decode(stored, type=shape) if stored else self._keep(key, extract(file))
        result: T = self._known[key]
        return result

    def _keep(self, key: str, value: T) -> T:
        if self._cache:
            try:
                self._new[key] = msgspec.msgpack.encode(value)
            except (UnicodeEncodeError, OverflowError):  # A literal such as "\ud800" is learnt again next time.
                return value
        return value

    def save(self) -> None:
        if self._cache:
            self._cache.put(self._new)
            self._new.clear()


def _key(extract: Callable[[SourceFile], object], file: SourceFile) -> str:
    return f"{extract.__module__}.{extract.__qualname__}:{file.language}:{file.digest}"

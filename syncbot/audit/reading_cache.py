"""Keeps what was learnt from content, within a run and between runs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from syncbot.system.cache import Cache
from syncbot.system.parallel import parallel_map
from syncbot.text.source import SourceFile

T = TypeVar("T")
Extractor = Callable[[SourceFile], object]


class ReadingCache:
    """Without a cache, nothing outlives the store."""

    def __init__(self, cache: Cache | None = None) -> None:
        self._cache = cache
        self._known: dict[str, Any] = {}
        self._stored: dict[str, bytes] = {}
        self._new: dict[str, bytes] = {}
        self._fetched: set[str] = set()
        self._met: set[Extractor] = set()

    def of_file(
        self, file: SourceFile, extract: Callable[[SourceFile], T], shape: type[T], peers: Iterable[SourceFile]
    ) -> T:
        """`extract(file)`. The first call for an `extract` fetches its results for all `peers` in one query."""
        if extract not in self._met:
            self._met.add(extract)
            self._fetch(_key(extract, peer) for peer in peers)
        return self.get(_key(extract, file), lambda: extract(file), shape)

    def get(self, key: str, compute: Callable[[], T], shape: type[T]) -> T:
        """`compute()`, unless it is known. The key must hold everything that the result depends on."""
        if key not in self._known:
            self._fetch([key])
            if key in self._stored:
                self._known[key] = msgspec.msgpack.decode(self._stored.pop(key), type=shape)
            else:
                self._known[key] = compute()
                self._new |= _encoded(key, self._known[key])
        result: T = self._known[key]
        return result

    def prepare(self, jobs: Iterable[tuple[SourceFile, Sequence[Extractor]]]) -> None:
        """Learns on all cores what is going to be asked, and is not known yet."""
        wanted = {_key(extract, file): (file, extract) for file, extractors in jobs for extract in extractors}
        self._fetch(wanted)
        by_file: dict[SourceFile, list[Extractor]] = {}
        for key, (file, extract) in wanted.items():
            if key not in self._stored and key not in self._known:
                by_file.setdefault(file, []).append(extract)
        for learnt in parallel_map(_learn, list(by_file.items())):
            self._stored |= learnt
            self._new |= learnt

    def learning(self, jobs: Sequence[Callable[[], T]]) -> Iterator[T]:
        """Runs long jobs that use this store on all cores, and keeps what they learn."""

        def run(job: Callable[[], T]) -> tuple[T, dict[str, bytes]]:
            known = set(self._new)
            result = job()
            return result, {key: value for key, value in self._new.items() if key not in known}

        for result, learnt in parallel_map(run, jobs, are_long=True):
            self._stored |= learnt
            self._new |= learnt
            yield result

    def _fetch(self, keys: Iterable[str]) -> None:
        if self._cache and (unasked := set(keys) - self._fetched):
            self._fetched |= unasked
            self._stored |= self._cache.get(unasked)

    def save(self) -> None:
        if self._cache:
            self._cache.put(self._new)
        self._new.clear()


def _key(extract: Extractor, file: SourceFile) -> str:
    return f"{extract.__module__}.{extract.__qualname__}:{file.language}:{file.digest}"


def _learn(job: tuple[SourceFile, list[Extractor]]) -> dict[str, bytes]:
    original, extractors = job
    file = SourceFile(original.path, original.data)  # A copy, so that its syntax tree is freed at once.
    learnt: dict[str, bytes] = {}
    for extract in extractors:
        learnt |= _encoded(_key(extract, file), extract(file))
    return learnt


def _encoded(key: str, value: object) -> dict[str, bytes]:
    """Nothing for a value with text that is not Unicode; that is computed again each time."""
    with suppress(UnicodeEncodeError):
        return {key: msgspec.msgpack.encode(value)}
    return {}

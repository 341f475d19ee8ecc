"""Keeps what was learnt from content, within a run and between runs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from typing import Any, TypeVar

import msgspec

from syncbot.system.cache import Cache
from syncbot.system.parallel import head_start, parallel_map
from syncbot.text.source import SourceFile

T = TypeVar("T")
Extractor = Callable[[SourceFile], object]
_Jobs = Iterable[tuple[SourceFile, Sequence[Extractor]]]


class ReadingCache:
    """Without a cache, nothing outlives the store."""

    def __init__(self, cache: Cache | None = None) -> None:
        self._cache = cache
        self._known: dict[str, Any] = {}
        self._stored: dict[str, bytes] = {}
        self._new: dict[str, bytes] = {}
        self._fetched: set[str] = set()

    def of_file(self, file: SourceFile, extract: Callable[[SourceFile], T], shape: type[T]) -> T:
        """`extract(file)`."""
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

    def prepare(self, jobs: _Jobs, meanwhile: Callable[[], object]) -> None:
        """Learns on all cores what is going to be asked, and is not known yet. This process calls `meanwhile` first."""

        def first() -> dict[str, bytes]:
            meanwhile()
            return {}

        steps: list[Callable[[], dict[str, bytes]]] = [first, *self._lessons(jobs)]
        for learnt in parallel_map(lambda step: step(), steps):
            self._keep(learnt)

    @contextmanager
    def ahead(self, jobs: _Jobs) -> Iterator[None]:
        """Learns on the other cores as much as there is time for within the `with` block, the last jobs first."""
        with head_start(lambda lesson: lesson(), self._lessons(jobs)) as stop:
            yield
            for learnt in stop():
                self._keep(learnt)

    def _lessons(self, jobs: _Jobs) -> list[Callable[[], dict[str, bytes]]]:
        """One for each file of which something is not known yet."""
        wanted = {_key(extract, file): (file, extract) for file, extractors in jobs for extract in extractors}
        self._fetch(wanted)
        by_file: dict[SourceFile, list[Extractor]] = {}
        for key, (file, extract) in wanted.items():
            if key not in self._stored and key not in self._known:
                by_file.setdefault(file, []).append(extract)
        return [partial(_learn, *job) for job in by_file.items()]

    def _keep(self, learnt: dict[str, bytes]) -> None:
        self._stored |= learnt
        self._new |= learnt

    def learning(self, jobs: Sequence[Callable[[], T]]) -> Iterator[T]:
        """Runs long jobs that use this store on all cores, and keeps what they learn."""

        def run(job: Callable[[], T]) -> tuple[T, dict[str, bytes]]:
            known = len(self._new)
            result = job()
            return result, dict(islice(self._new.items(), known, None))

        for result, learnt in parallel_map(run, jobs, are_long=True):
            self._keep(learnt)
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


def _learn(original: SourceFile, extractors: list[Extractor]) -> dict[str, bytes]:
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

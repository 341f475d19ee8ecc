"""Spreads work over the machine's cores.

The caller's process works too, from the front of the list, while forked workers take items from its back. That spares a
fork, and keeps what the caller has imported and compiled on the way. A worker is only a help: whatever it does not
deliver, because it failed or was killed, the caller does itself. So every error is raised where `map` would raise it.
"""

import mmap
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from operator import call
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")
R = TypeVar("R")

_WORTH_A_FORK = 24
_MAX_THREADS = 16
_MAX_PROCESSES = 8
_spreading = threading.Event()
"""While it is set, all cores are busy already."""


def parallel_map(function: Callable[[T], R], items: Sequence[T], are_long: bool = False) -> Iterator[R]:
    """`map`, with forked workers where that is safe and pays. Only the results need to be picklable.

    `are_long` says that even two items are worth a process each. The caller does the first. Another may be done twice.
    """
    workers = min(_spare_cores(), len(items) - 1)
    if workers < 1 or (len(items) < _WORTH_A_FORK and not are_long):
        return map(function, items)
    return _spread(function, items, workers)


def in_threads(*jobs: Callable[[], R]) -> list[R]:
    """The results of jobs that mostly wait, as for git. The threads are gone afterwards, so a fork is safe again."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_MAX_THREADS) as pool:
        return list(pool.map(call, jobs))


def largest_at_the_ends(items: Iterable[T], size: Callable[[T], int]) -> list[T]:
    """An order for `parallel_map` in which no process is left with a long item when the others are done."""
    ranked = sorted(items, key=size, reverse=True)
    return [*ranked[::2], *reversed(ranked[1::2])]


@contextmanager
def head_start(function: Callable[[T], R], items: Sequence[T]) -> Iterator[Callable[[], list[R]]]:
    """Workers go through the items, from the back, while the caller does something else.

    It yields a function that stops them, and gives the results that they have by then. There may be none.
    """
    workers = _spare_cores() if len(items) >= _WORTH_A_FORK else 0
    with _Workers(function, items, workers) as team:
        yield lambda: list(team.stop().values())


@contextmanager
def beside(job: Callable[[], R]) -> Iterator[Callable[[], R]]:
    """A worker does one job while the caller does something else. It yields a function that waits for the result.

    Without a worker that function does the job itself, so the caller must not change what the job reads before then.
    """
    with _Workers(lambda _: job(), [None], min(_spare_cores(), 1)) as team:
        yield lambda: delivered[0] if (delivered := team.wait()) else job()


def _spare_cores() -> int:
    can_fork = sys.platform == "linux" and threading.active_count() == 1 and not _spreading.is_set()
    return min(len(os.sched_getaffinity(0)), _MAX_PROCESSES) - 1 if can_fork else 0


def _spread(function: Callable[[T], R], items: Sequence[T], workers: int) -> Iterator[R]:
    with _Workers(function, items, workers, first=1) as team:
        _spreading.set()
        team.callback(_spreading.clear)
        done = 0
        while done < len(items) and not (done and team.is_taken[done]):
            team.is_taken[done] = True
            yield function(items[done])
            done += 1
        delivered = team.wait()
    for index in range(done, len(items)):
        yield delivered.pop(index) if index in delivered else function(items[index])


class _Workers(ExitStack, Generic[T, R]):
    """Processes that take the items from the last down to `first`. None outlives the `with` block."""

    def __init__(self, function: Callable[[T], R], items: Sequence[T], count: int, first: int = 0) -> None:
        super().__init__()
        self.is_taken = self.enter_context(mmap.mmap(-1, len(items) + 1))
        self.is_taken[:first] = b"\1" * first
        self._pipes: list[Connection] = []
        for _ in range(count):
            self._start(function, items)

    def _start(self, function: Callable[[T], R], items: Sequence[T]) -> None:
        import multiprocessing

        with suppress(OSError):  # there may be no room for another process
            pipe, end = multiprocessing.Pipe(duplex=False)
            self._pipes.append(self.enter_context(pipe))
            job = (function, items, self.is_taken, end, self._pipes, os.getpid())
            worker = multiprocessing.get_context("fork").Process(target=_help, args=job, daemon=True)
            with end:
                worker.start()
            self.callback(worker.join)
            self.callback(worker.kill)

    def wait(self) -> dict[int, R]:
        """By the index of the item."""
        delivered: dict[int, R] = {}
        for pipe in self._pipes:
            with suppress(EOFError, OSError):
                delivered |= pipe.recv()
        return delivered

    def stop(self) -> dict[int, R]:
        self.is_taken[:] = b"\1" * len(self.is_taken)
        return self.wait()


def _help(
    function: Callable[[T], R],
    items: Sequence[T],
    is_taken: mmap.mmap,
    end: "Connection",
    callers_ends: "list[Connection]",
    caller: int,
) -> None:
    """It stops when the caller is gone, and then has nobody to wait for at the pipe."""
    _spreading.set()
    for pipe in callers_ends:
        pipe.close()
    results: dict[int, R] = {}
    with suppress(BaseException):
        try:
            for index in reversed(range(len(items))):
                if not is_taken[index] and os.getppid() == caller:
                    is_taken[index] = True
                    results[index] = function(items[index])
        finally:
            end.send(results)

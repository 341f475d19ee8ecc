"""Spreads work over the machine's cores."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_WORTH_A_POOL = 48
_MAX_WORKERS = 8
_job: tuple[Callable[[Any], Any], Sequence[Any]]


def _adopt(function: Callable[[Any], Any], items: Sequence[Any]) -> None:
    global _job
    _job = (function, items)


def _work(index: int) -> Any:
    function, items = _job
    return function(items[index])


def parallel_map(function: Callable[[T], R], items: Sequence[T], are_long: bool = False) -> Iterator[R]:
    """`map`, in forked workers where that is safe and pays. Only the results need to be picklable.

    `are_long` says that even two items are worth a worker each.
    """
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    workers = min(len(os.sched_getaffinity(0)), _MAX_WORKERS) if can_fork else 1
    if workers < 2 or len(items) < (2 if are_long else _WORTH_A_POOL):
        yield from map(function, items)
        return

    import multiprocessing

    # Pool's workers end when the parent dies, which those of concurrent.futures do not.
    with multiprocessing.get_context("fork").Pool(workers, _adopt, (function, items)) as pool:
        yield from pool.imap(_work, range(len(items)), chunksize=1 if are_long else 8)

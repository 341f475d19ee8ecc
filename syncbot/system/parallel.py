"""Spreads work over the machine's cores.

The caller's process works too, from the front of the list, while forked workers take items from its back. That spares a
fork, and keeps what the caller has imported and compiled on the way. A worker is only a help: whatever it does not
deliver, because it failed or was killed, the caller does itself. So every error is raised where `map` would raise it.
"""

import mmap
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")
R = TypeVar("R")

_WORTH_A_FORK = 24
_MAX_PROCESSES = 8
_spreading = threading.Event()
"""While it is set, all cores are busy already."""


def parallel_map(function: Callable[[T], R], items: Sequence[T], are_long: bool = False) -> Iterator[R]:
    """`map`, with forked workers where that is safe and pays. Only the results need to be picklable.

    `are_long` says that even two items are worth a process each. The caller does the first. Another may be done twice.
    """
    can_fork = sys.platform == "linux" and threading.active_count() == 1 and not _spreading.is_set()
    processes = min(len(os.sched_getaffinity(0)), _MAX_PROCESSES, len(items)) if can_fork else 1
    if processes < 2 or (len(items) < _WORTH_A_FORK and not are_long):
        return map(function, items)
    return _spread(function, items, processes - 1)


def _spread(function: Callable[[T], R], items: Sequence[T], workers: int) -> Iterator[R]:
    import multiprocessing

    with ExitStack() as stack:
        is_taken, pipes = stack.enter_context(mmap.mmap(-1, len(items))), []
        is_taken[0] = True
        _spreading.set()
        stack.callback(_spreading.clear)
        for _ in range(workers):
            pipe, end = multiprocessing.Pipe(duplex=False)
            pipes.append(stack.enter_context(pipe))
            job = (function, items, is_taken, end, pipes, os.getpid())
            worker = multiprocessing.get_context("fork").Process(target=_help, args=job)
            with end, suppress(OSError):  # there may be no room for another process
                worker.start()
                stack.callback(worker.join)
                stack.callback(worker.kill)
        done = 0
        while done < len(items) and not (done and is_taken[done]):
            is_taken[done] = True
            yield function(items[done])
            done += 1
        delivered: dict[int, R] = {}
        for pipe in pipes:
            with suppress(EOFError, OSError):
                delivered |= pipe.recv()
    for index in range(done, len(items)):
        yield delivered.pop(index) if index in delivered else function(items[index])


def _help(
    function: Callable[[T], R],
    items: Sequence[T],
    is_taken: mmap.mmap,
    end: "Connection",
    callers_ends: "list[Connection]",
    caller: int,
) -> None:
    """It stops when the caller is gone, and then has nobody to wait for at the pipe."""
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

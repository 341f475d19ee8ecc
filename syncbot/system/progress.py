"""Shows long steps on a terminal. Anywhere else it prints nothing."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import typer

T = TypeVar("T")

_CLEAR_LINE = "\r\033[K"
_LONG = 48


@contextmanager
def step(label: str) -> Iterator[None]:
    """Name a step of unknown length while it runs."""
    if not sys.stderr.isatty():
        yield
        return
    sys.stderr.write(f"{_CLEAR_LINE}{label}...")
    sys.stderr.flush()
    try:
        yield
    finally:
        sys.stderr.write(_CLEAR_LINE)
        sys.stderr.flush()


def counted(items: Iterable[T], total: int, label: str) -> Iterator[T]:
    """Pass the items through, with a bar if there are many."""
    if total < _LONG or not sys.stderr.isatty():
        yield from items
        return
    with typer.progressbar(items, length=total, label=label, file=sys.stderr, show_pos=True) as bar:
        yield from bar
    sys.stderr.write(f"\033[A{_CLEAR_LINE}")

"""Remembers what this process has aborted.

vLLM ends an aborted stream without a finish reason, so only we can tell our own abort from a fault. The record is
process-wide because a stream may run through a router while the abort goes to an engine.
"""

import contextlib
import threading
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(eq=False)
class Flight:
    """A request that this process is waiting for."""

    request_id: str
    aborted: bool
    cancelled: bool = False
    """Aborted by its own id, so it must not be sent again either."""
    accepted: bool = False
    """An engine has it for certain, so one abort is enough."""


_lock = threading.Lock()
_flights: set[Flight] = set()
_sweeps = 0


@contextlib.contextmanager
def in_flight(request_id: str) -> Iterator[Flight]:
    with _lock:
        flight = Flight(request_id, aborted=_sweeps > 0)
        _flights.add(flight)
    try:
        yield flight
    finally:
        with _lock:
            _flights.remove(flight)


@contextlib.contextmanager
def sweeping() -> Iterator[None]:
    """Marks every request that is in flight at any time during the block."""
    global _sweeps
    with _lock:
        _sweeps += 1
        for flight in _flights:
            flight.aborted = True
    try:
        yield
    finally:
        with _lock:
            _sweeps -= 1


def mark_cancelled(request_id: str) -> None:
    for flight in _flights_of(request_id):
        flight.aborted = flight.cancelled = True


def may_be_on_its_way(request_id: str) -> bool:
    """Whether this process waits for such a request, and an abort could reach the engine before it does."""
    return any(not flight.accepted for flight in _flights_of(request_id))


def _flights_of(request_id: str) -> list[Flight]:
    with _lock:
        return [flight for flight in _flights if flight.request_id == request_id]

"""Calls to several engines at once, none of which outlasts its deadline."""

import copy
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from functools import partial

from rollout_runtime.deadline import Deadline
from rollout_runtime.engine import Engine
from rollout_runtime.http import Endpoint

GRACE_SECONDS = 2.0
"""For cleaning up after an update that has used up its time."""


def within(deadline: Deadline, engine: Engine) -> Engine:
    """The same engine, with every call ending by the deadline."""
    bounded = copy.copy(engine)
    bounded.http = Endpoint(engine.url, engine.http.api_key, deadline)
    return bounded


def on_each(engines: Sequence[Engine], action: Callable[[Engine], object]) -> None:
    """All at once, as collective calls need. Waits for all of them before raising the first error."""
    with ThreadPoolExecutor(len(engines)) as pool:
        results = [pool.submit(action, engine) for engine in engines]
    for result in results:
        result.result()


def alongside(
    engines: Sequence[Engine], their_part: Callable[[Engine], None], our_part: Callable[[], None], deadline: Deadline
) -> None:
    """Runs all sides of a collective call, and raises at the first error, while the others may still be waiting."""
    parts = [*(_started(partial(their_part, engine)) for engine in engines), _started(our_part)]
    done, waiting = wait(parts, deadline.remaining, FIRST_EXCEPTION)
    for part in parts:  # an engine's error explains ours, so it comes first
        if part in done:
            part.result()
    if waiting:
        raise TimeoutError(f"it took more than {deadline.seconds:g} s")


def _started(action: Callable[[], None]) -> Future[None]:
    """On a thread that nobody waits for: joining a group whose member has died cannot be interrupted."""
    future: Future[None] = Future()

    def run() -> None:
        try:
            action()
        except BaseException as error:
            future.set_exception(error)
        else:
            future.set_result(None)

    threading.Thread(target=run, daemon=True).start()
    return future

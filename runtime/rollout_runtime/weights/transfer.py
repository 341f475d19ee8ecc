"""vLLM's weight-transfer routes, with the messages that the runtime's receiver takes."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from rollout_runtime.deadline import Deadline
from rollout_runtime.engine import Engine
from rollout_runtime.errors import EngineRefused, InvalidRequest, RolloutError
from rollout_runtime.plugin import DRAFT_UNKNOWN, TRANSFER_BACKEND
from rollout_runtime.weights.together import on_each

PULL_HOOK_VARIABLE = "ROLLOUT_RUNTIME_PULL_HOOK"
"""Names a function that each worker calls with the source and the version before it pulls, as in `module.function`."""
BUCKET_FOLDER_PREFIX = "rollout-weights-"
_CLEANUP_TIMEOUT = 10.0


def require_receiver(engine: Engine) -> None:
    """Leaving a group that was never joined does nothing, and only the runtime's receiver understands it."""
    try:
        leave_group(engine, "probe")
    except EngineRefused as error:
        raise InvalidRequest(
            f"{engine.url} cannot receive tensors ({error.body[:200]}). Sync from a checkpoint, or install the "
            f'runtime beside it and start it with --weight-transfer-config \'{{"backend": "{TRANSFER_BACKEND}"}}\'.'
        ) from error


def has_receiver(engine: Engine) -> bool:
    try:
        require_receiver(engine)
    except InvalidRequest:
        return False
    return True


def join_group(engine: Engine, name: str, transport: str, details: Mapping[str, Any], timeout: float) -> None:
    message = {"name": name, "transport": transport, "details": details}
    engine.http.post("/init_weight_transfer_engine", {"init_info": message}, timeout=timeout)


def is_in_group(engine: Engine, name: str, timeout: float) -> bool:
    try:
        join_group(engine, name, "joined", {}, timeout)
    except EngineRefused:
        return False
    return True


def leave_group(engine: Engine, name: str) -> None:
    engine.http.post("/init_weight_transfer_engine", {"init_info": {"name": name}})


def pull(engine: Engine, details: Mapping[str, Any], timeout: float) -> None:
    """Goes by the one route that reaches every worker's receiver outside an update."""
    join_group(engine, "", "pull", details, timeout)


def start_update(engine: Engine, timeout: float) -> None:
    try:
        engine.http.post("/start_weight_update", timeout=timeout)
    except EngineRefused as error:
        if DRAFT_UNKNOWN in error.body:
            engine.http.post("/start_draft_weight_update", timeout=timeout)
        elif "already active" not in error.body:  # else it was left open by a sender that failed
            raise
        finish_update(engine, timeout)
        engine.http.post("/start_weight_update", timeout=timeout)


def send_bucket(engine: Engine, transport: str, details: Mapping[str, Any], timeout: float, group: str = "") -> None:
    message = {"transport": transport, "details": details, "group": group}
    engine.http.post("/update_weights", {"update_info": message}, timeout=timeout)


def send_to_each_worker(engine: Engine, buckets: Sequence[Mapping[str, Any]], timeout: float) -> None:
    """Takes the transport and the details of one bucket for each worker, in the order of their ranks."""
    common = set.intersection(*(set(bucket["details"]["names"]) for bucket in buckets))
    messages = [{**each, "own": [name for name in each["details"]["names"] if name not in common]} for each in buckets]
    engine.http.post("/update_weights", {"update_info": messages}, timeout=timeout)


def remove_read_file(details: Mapping[str, Any]) -> None:
    """Of a bucket that another process may have written. Any other file is left alone."""
    if (path := Path(details.get("path", ""))).parent.name.startswith(BUCKET_FOLDER_PREFIX):
        path.unlink(missing_ok=True)


def sender(transport: str, details: Mapping[str, Any], deadline: Deadline, group: str = "") -> Callable[[Engine], None]:
    return lambda engine: send_bucket(engine, transport, details, deadline.remaining, group)


def finish_update(engine: Engine, timeout: float) -> None:
    """Sends no version: vLLM would publish it before the cache is reset."""
    engine.http.post("/finish_weight_update", {}, timeout=timeout)


@contextlib.contextmanager
def updating(engines: Sequence[Engine], deadline: Deadline) -> Iterator[None]:
    """Between start and finish vLLM's layers have no storage, so a failed update is closed too."""
    try:
        on_each(engines, lambda engine: start_update(engine, deadline.remaining))
        yield
    except BaseException:
        with contextlib.suppress(RolloutError):
            on_each(engines, lambda engine: finish_update(engine, _CLEANUP_TIMEOUT))
        raise
    on_each(engines, lambda engine: finish_update(engine, deadline.remaining))

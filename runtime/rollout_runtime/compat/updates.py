"""Upstream's weight updates.

Upstream pauses an engine, sends buckets that each carry the version, and continues. vLLM needs one start and one
finish around all the buckets, so the update is finished, the cache reset and the version published on `continue`.
All of an engine's calls come from its own actor, so the open update is kept in this process.

SGLang also takes buckets without a pause. The engine is then paused here, until the layers that have begun are whole.
One that sleeps cannot serve anyway, so its update stays open until it wakes.
"""

import contextlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rollout_runtime import releases
from rollout_runtime.compat.call import Call
from rollout_runtime.compat.pulls import pull_into
from rollout_runtime.deadline import Deadline
from rollout_runtime.errors import BadWeights, InvalidRequest, WeightSyncError
from rollout_runtime.gaps import GapError
from rollout_runtime.weights import transfer
from rollout_runtime.weights.checkpoint import Layout, layout_of
from rollout_runtime.weights.sync import FromCheckpoint, failing_as_update, publish

TIMEOUT = 1800.0
_COMMON_FIELDS = {"weight_version", "load_format", "flush_cache"}
_SUCCESS = {"success": True}


@dataclass
class _Update:
    receiving: bool = False
    failed: bool = False
    version: str | None = None
    is_asked_for: bool = True
    """Whether upstream paused the engine, and so will say when it is done."""
    shapes: dict[str, tuple[int, ...]] = field(default_factory=dict)
    owed: frozenset[str] = frozenset()
    """The tensors that failed updates have left in doubt."""


_updates: dict[str, _Update] = {}
_sleeping: set[str] = set()
_without_weights: set[str] = set()


def pause(call: Call) -> None:
    call.allow_only(())
    call.engine.pause(timeout=TIMEOUT)
    earlier, update = _updates.get(call.server), _Update()
    if earlier and (earlier.failed or earlier.receiving):
        layout = _layout(call)
        in_doubt = layout.names_among(earlier.shapes) | _lacking(call, earlier) if layout else ()
        update = _Update(failed=True, owed=frozenset(in_doubt))
    _updates[call.server] = update


def finish_and_resume(call: Call) -> None:
    update = _updates.get(call.server, _Update())
    if update.failed:
        raise WeightSyncError(f"The last update of {call.server} failed, so it stays paused. Update it again.")
    if update.receiving:
        with _step(update):
            transfer.finish_update(call.engine, TIMEOUT)
            if lacking := _lacking(call, update):
                cause = "An earlier update failed" if min(lacking) in update.owed else "A layer was sent only in part"
                raise BadWeights(f"{cause}: {min(lacking)} is missing. Send whole layers, and all that failed.")
            if (layout := _layout(call)) and (misshapen := layout.misshapen_among(update.shapes)):
                name = min(misshapen)
                raise BadWeights(f"{name} has the wrong shape. Send it whole, as {layout.shapes[name]}.")
            publish([call.engine], update.version, Deadline(TIMEOUT))
    call.engine.resume()
    _updates.pop(call.server, None)


def note_sleep(call: Call) -> None:
    _sleeping.add(call.server)
    _without_weights.add(call.server)


def note_weights_awake(call: Call) -> None:
    _without_weights.discard(call.server)


def prepare_to_serve(call: Call) -> None:
    """vLLM serves again as soon as it has all its memory, even if it was paused."""
    if (update := _updates.get(call.server)) and not update.is_asked_for:
        finish_and_resume(call)
    if (update := _updates.get(call.server)) and (update.failed or update.receiving):
        raise WeightSyncError(f"The last update of {call.server} did not finish, so it cannot serve. Update it again.")
    _sleeping.discard(call.server)


def require_weights_in_place(call: Call) -> None:
    """During an update, or in sleep, vLLM's tensors have no memory behind them."""
    if (update := _updates.get(call.server)) and update.receiving:
        raise InvalidRequest(f"{call.server} is in the middle of an update. Call continue_generation first.")
    if call.server in _without_weights and call.engine.metrics().asleep:
        raise InvalidRequest(f"{call.server} has released its weights. Resume them first.")


def _layout(call: Call) -> Layout | None:
    return layout_of(call.engine.model(), "the update")


def _lacking(call: Call, update: _Update) -> set[str]:
    layout = _layout(call)
    return layout.lacking_beside(update.shapes) | (update.owed - layout.names_among(update.shapes)) if layout else set()


def from_disk(call: Call) -> dict[str, bool]:
    _require_format(call, None, "auto", "safetensors")
    call.allow_only({"model_path", *_COMMON_FIELDS})
    engine, folder = call.engine, call.body["model_path"]
    method = pull_into(call, folder) or FromCheckpoint(folder)
    version = _version(call) or engine.weight_version()
    method.check(engine)
    if is_serving := not engine.is_paused():
        engine.pause(finish_running=True, timeout=TIMEOUT)
    layout = _layout(call)
    trained = {name: shape for name, shape in layout.shapes.items() if name not in layout.frozen} if layout else {}
    update = _updates[call.server] = _Update(version=version, shapes=trained)
    with _step(update):
        deadline = Deadline(TIMEOUT)
        method.load([engine], deadline)
        publish([engine], version, deadline)
    update.shapes = {}
    if is_serving:
        finish_and_resume(call)
    return _SUCCESS


def post_process(call: Call) -> dict[str, bool]:
    """vLLM restores each quantised layer's form when an update starts, and repacks the layer once it has come."""
    call.allow_only({"restore_weights_before_load", "post_process_quantization"})
    return _SUCCESS


def from_tensor(call: Call) -> dict[str, bool]:
    """Each of the engine's workers has its own bucket, described by `MultiprocessingSerializer`."""
    _require_format(call, None, "flattened_bucket")
    call.allow_only({"serialized_named_tensors", *_COMMON_FIELDS})
    try:
        first, *others = [json.loads(each) for each in call.body["serialized_named_tensors"]]
    except ValueError as error:
        raise InvalidRequest("Tensors are never unpickled. Serialize them with the runtime's serializer.") from error
    try:
        if any(other["details"]["names"] != first["details"]["names"] for other in others):
            return _send_to_each_worker(call, [first, *others])
        if first["transport"] == "ipc":
            for other in others:
                first["details"]["handles"].update(other["details"]["handles"])
        return _send_bucket(call, first["transport"], first["details"])
    finally:
        for bucket in (first, *others):
            transfer.remove_read_file(bucket["details"])


def from_distributed(call: Call) -> dict[str, bool]:
    _require_format(call, None)
    call.allow_only({"names", "dtypes", "shapes", "group_name", *_COMMON_FIELDS})
    details = {"names": call.body["names"], "dtype_names": call.body["dtypes"], "shapes": call.body["shapes"]}
    return _send_bucket(call, "group", details, call.body["group_name"])


def join_group(call: Call) -> dict[str, bool]:
    """Upstream's trainer broadcasts in a torch process group, which vLLM's own NCCL engine cannot join."""
    call.allow_only({"master_address", "master_port", "rank_offset", "world_size", "group_name", "backend"})
    details = {name: call.body[name] for name in ("rank_offset", "world_size", "backend")}
    details |= {"host": call.body["master_address"], "port": call.body["master_port"], "timeout": TIMEOUT}
    transfer.join_group(call.engine, call.body["group_name"], "group", details, TIMEOUT)
    return _SUCCESS


def leave_group(call: Call) -> dict[str, bool]:
    transfer.leave_group(call.engine, call.body["group_name"])
    return _SUCCESS


def _send_bucket(call: Call, transport: str, details: dict[str, Any], group: str = "") -> dict[str, bool]:
    return _send(call, [details], lambda: transfer.send_bucket(call.engine, transport, details, TIMEOUT, group))


def _send_to_each_worker(call: Call, buckets: Sequence[Mapping[str, Any]]) -> dict[str, bool]:
    if not releases.takes_updates_for_each_worker():
        raise GapError("per-rank-weights", "A bucket that differs between the engine's workers")
    if len(buckets) != (workers := call.engine.world_size()):
        raise InvalidRequest(f"{call.server} has {workers} workers, but got {len(buckets)} buckets. Send one for each.")
    described = [bucket["details"] for bucket in buckets]
    return _send(call, described, lambda: transfer.send_to_each_worker(call.engine, buckets, TIMEOUT))


def _send(call: Call, described: Sequence[Mapping[str, Any]], send: Callable[[], None]) -> dict[str, bool]:
    update = _updates.get(call.server)
    if update is None and _layout(call):
        if call.server in _sleeping and not call.engine.is_sleeping():
            _sleeping.remove(call.server)  # another process woke it
        call.engine.pause(finish_running=True, timeout=TIMEOUT)
        update = _updates[call.server] = _Update(is_asked_for=False)
    if update is None or (update.failed and update.receiving):
        raise InvalidRequest(f"Call pause_generation on {call.server} before sending it a new set of tensors.")
    update.version = _version(call) or update.version
    for details in described:
        update.shapes |= zip(details["names"], map(tuple, details["shapes"]), strict=True)
    with _step(update):
        if not update.receiving:
            update.receiving, update.failed = True, False
            transfer.start_update(call.engine, TIMEOUT)
        send()
    if not update.is_asked_for and call.server not in _sleeping and not _lacking(call, update):
        finish_and_resume(call)
    return _SUCCESS


@contextlib.contextmanager
def _step(update: _Update) -> Iterator[None]:
    try:
        with failing_as_update(update.version):
            yield
    except BaseException:
        update.failed = True
        raise


def _version(call: Call) -> str | None:
    version = call.body.get("weight_version")
    return None if version is None else str(version)


def _require_format(call: Call, *formats: str | None) -> None:
    load_format = call.body.get("load_format")
    if load_format not in formats:
        gap = "delta-weights" if load_format == "delta" else "request-field"
        raise GapError(gap, f"load_format={load_format!r} in {call.route}")

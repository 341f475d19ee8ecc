"""Upstream's check of its first update: a snapshot, a reset of the weights, and after the update a comparison.

SGLang keeps the snapshot in the engine. Here it is the checksums, in the engine's actor, from which all its calls come.
"""

from rollout_runtime.compat import updates
from rollout_runtime.compat.call import Call
from rollout_runtime.errors import InvalidRequest
from rollout_runtime.gaps import GapError
from rollout_runtime.weights import checker

_snapshots: dict[str, dict[str, str]] = {}


def check_weights(call: Call) -> dict[str, bool]:
    engine, action = call.engine, call.body.get("action")
    checker.require_checker(engine, f"The route {call.route}")
    call.allow_only({"action"})
    if action not in ("snapshot", "reset_tensors", "compare"):
        raise GapError("request-field", f"action={action!r} in {call.route}")
    updates.require_weights_in_place(call)
    if action == "snapshot":
        _snapshots[call.server] = checker.read(engine, updates.TIMEOUT)
    elif action == "reset_tensors":
        checker.erase(engine, updates.TIMEOUT)
    elif call.server in _snapshots:
        checker.compare(engine, _snapshots[call.server], updates.TIMEOUT)
    else:
        raise InvalidRequest(
            f"There is no snapshot of {call.server} to compare with. Take one from this process first."
        )
    return {"success": True}

"""The router's worker routes."""

import contextlib
from typing import Any
from urllib.parse import quote, unquote

from rollout_runtime.compat.call import Call
from rollout_runtime.disaggregation import ROLES
from rollout_runtime.disaggregation.roles import role_of
from rollout_runtime.errors import EngineUnavailable, InvalidRequest
from rollout_runtime.gaps import GapError
from rollout_runtime.router import Router


def workers(call: Call) -> dict[str, Any]:
    router = Router(call.server, call.api_key)
    if call.method == "POST":
        _require_type(call, router)
        router.add(call.body["url"])
    elif call.method == "DELETE":
        router.remove(unquote(call.worker_id))
    return {"workers": [{"id": quote(url, safe=""), "url": url} for url in router.workers()]}


def _require_type(call: Call, router: Router) -> None:
    """The router cannot keep a worker's type, so it must be the role that the engine was started with."""
    url, worker_type = call.body["url"], call.body.get("worker_type", "regular")
    if worker_type not in ("regular", *ROLES):
        raise GapError("disaggregation", f"A worker of type {worker_type}")
    if worker_type == "regular":
        return
    if (role := role_of(url, call.api_key)) != worker_type:
        raise InvalidRequest(f"{url} is a {role or 'regular'} worker. Start it with disaggregation_mode={worker_type}.")
    for other in router.workers():
        with contextlib.suppress(EngineUnavailable):
            if role_of(other, call.api_key) is None:
                raise InvalidRequest(f"{other} is a regular worker. Give prefill and decode workers their own router.")
            return

"""The router's worker routes."""

from typing import Any
from urllib.parse import quote, unquote

from rollout_runtime.compat.call import Call
from rollout_runtime.gaps import GapError
from rollout_runtime.router import Router


def workers(call: Call) -> dict[str, Any]:
    router = Router(call.server, call.api_key)
    if call.method == "POST":
        if call.body.get("worker_type", "regular") != "regular":
            raise GapError("disaggregation", f"A worker of type {call.body['worker_type']}")
        router.add(call.body["url"])
    elif call.method == "DELETE":
        router.remove(unquote(call.worker_id))
    return {"workers": [{"id": quote(url, safe=""), "url": url} for url in router.workers()]}

"""Keeps new requests waiting while the engine is paused.

A newer vLLM refuses them with 503. That would fail each rollout that meets an update, and make a router take the engine
for broken.
"""

from vllm.v1.engine.core import EngineCoreProc

from rollout_runtime import releases
from rollout_runtime.plugin import patch


def install() -> None:
    if releases.refuses_requests_while_paused(EngineCoreProc):
        patch(EngineCoreProc, _reject_add_while_paused=lambda _core, _request: False)

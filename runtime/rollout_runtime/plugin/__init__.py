"""The parts of the runtime that run inside vLLM's own processes."""

import os

from rollout_runtime import releases

TRANSFER_BACKEND = "rollout"
DRAFT_UNKNOWN = "The receiver has not seen the draft model yet. Start and finish an update of the draft first."
VERSION_STAMP = "rollout_runtime.plugin.version_stamp.VersionStamp"
SIBLING_RELAY = "rollout_runtime.plugin.siblings.SiblingRelay"
PATCH_VARIABLE = "ROLLOUT_RUNTIME_PATCH_VLLM"
KEPT_TOKENS = "return_kept_tokens"
"""The key in a request's `extra_args` that asks for the tokens which top-k and top-p kept."""


def register() -> None:
    """vLLM's entry point. It changes nothing in a server that did not ask for the back end or for the patches."""
    from vllm.distributed.weight_transfer.factory import WeightTransferEngineFactory

    WeightTransferEngineFactory.register_engine(TRANSFER_BACKEND, "rollout_runtime.plugin.receiver", "Receiver")
    if os.environ.get(PATCH_VARIABLE) == "1":
        from rollout_runtime.plugin import cut, held_requests, model_card, preempted, replies, token_route

        cut.install()
        held_requests.install()
        model_card.install()
        preempted.install()
        replies.install()
        token_route.install()


def patch(holder: object, **methods: object) -> None:
    """Replaces what vLLM has. A name that it has not stops the server, where a new method would never be called."""
    releases.require(holder, *methods)
    for name, method in methods.items():
        setattr(holder, name, method)

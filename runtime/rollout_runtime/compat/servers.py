"""Tells engines from the other servers that upstream calls. Its Megatron server, for one, has a /generate too."""

from collections.abc import Mapping
from typing import Any

from rollout_runtime.compat.call import Call
from rollout_runtime.disaggregation.roles import role_among
from rollout_runtime.errors import BadReply, EngineRefused, EngineUnavailable
from rollout_runtime.router import engines_behind

_cards: dict[str, Mapping[str, Any]] = {}
_disaggregated: set[str] = set()


def is_vllm(call: Call) -> bool | None:
    """None while the server cannot say: it is down, wants a key, or is a router that has no worker yet."""
    try:
        return _model_card(call).get("owned_by") == "vllm"
    except (EngineRefused, EngineUnavailable):
        return None


def is_known(call: Call) -> bool:
    """Whether the other questions here need no request, and so no thread."""
    return call.server in _cards


def served_model(call: Call) -> str:
    return str(_model_card(call)["root"])


def context_length(call: Call) -> int | None:
    return _cards.get(call.server, {}).get("max_model_len")


def is_disaggregated(call: Call) -> bool:
    """Whether it is a router whose workers either prefill or decode."""
    return call.server in _disaggregated


def _model_card(call: Call) -> Mapping[str, Any]:
    if call.server not in _cards:
        try:
            cards = call.engine.http.get("/v1/models", timeout=call.timeout)["data"]
            has_role = role_among([card.get("id") for card in cards])
            if has_role and engines_behind(call.server, call.api_key) != [call.server]:
                _disaggregated.add(call.server)
            _cards[call.server] = cards[0]
        except EngineRefused as error:
            if error.status not in (404, 405):
                raise
            return {}
        except (AttributeError, BadReply, LookupError, TypeError):
            return {}
    return _cards[call.server]

"""Which engines prefill and which decode.

vllm-router keeps nothing about a worker but its URL, and in its own prefill-decode mode it takes no new workers. So an
engine tells its role itself, by a second name for its model.
"""

from rollout_runtime.disaggregation import ROLES, Role
from rollout_runtime.http import CONTROL_TIMEOUT, Endpoint


def model_alias(role: Role) -> str:
    return f"rollout-runtime-{role}"


def role_among(model_names: list[str | None]) -> Role | None:
    return next((role for role in ROLES if model_alias(role) in model_names), None)


def role_of(url: str, api_key: str | None = None, timeout: float = CONTROL_TIMEOUT) -> Role | None:
    """None for an engine that does both. A router answers for one of its workers."""
    cards = Endpoint(url, api_key).get("/v1/models", timeout=timeout)["data"]
    return role_among([card.get("id") for card in cards])

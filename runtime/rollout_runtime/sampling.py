"""Sampling parameters. vLLM silently ignores a key that it does not know, so each is mapped here or refused."""

import difflib
from collections.abc import Mapping
from typing import Any

from rollout_runtime.errors import InvalidRequest
from rollout_runtime.gaps import GapError
from rollout_runtime.plugin import KEPT_TOKENS

NATIVE = frozenset(
    {
        "allowed_token_ids",
        "bad_words",
        "frequency_penalty",
        "ignore_eos",
        "include_stop_str_in_output",
        "logit_bias",
        "max_tokens",
        "min_p",
        "min_tokens",
        "presence_penalty",
        "repetition_detection",
        "repetition_penalty",
        "seed",
        "skip_special_tokens",
        "spaces_between_special_tokens",
        "stop",
        "stop_token_ids",
        "stream_interval",
        "structured_outputs",
        "temperature",
        "thinking_token_budget",
        "top_k",
        "top_p",
    }
)
RENAMED = {
    "max_new_tokens": "max_tokens",
    "min_new_tokens": "min_tokens",
    "no_stop_trim": "include_stop_str_in_output",
    "sampling_seed": "seed",
}
_CONSTRAINTS = {"json_schema": "json", "regex": "regex", "ebnf": "grammar", "structural_tag": "structural_tag"}


def vllm_sampling(params: Mapping[str, Any]) -> dict[str, Any]:
    """Takes vLLM's names or SGLang's and returns vLLM's. None stands for the default."""
    mapped: dict[str, Any] = {}
    given_as: dict[str, str] = {}
    for name, value in params.items():
        if value is None or (name, value) in (("n", 1), ("custom_params", {})):
            continue
        target, converted = _map(name, value)
        if target in mapped:
            raise InvalidRequest(f"The sampling parameters {given_as[target]} and {name} both set {target}. Keep one.")
        mapped[target], given_as[target] = converted, name
    return mapped


def asks_for_kept_tokens(mapped: Mapping[str, Any]) -> bool:
    return bool(mapped.get("extra_args", {}).get(KEPT_TOKENS))


def _map(name: str, value: Any) -> tuple[str, Any]:
    if name in _CONSTRAINTS:
        return "structured_outputs", {_CONSTRAINTS[name]: value}
    if name in NATIVE or name in RENAMED:
        return RENAMED.get(name, name), list(value) if isinstance(value, set | tuple) else value
    if name == KEPT_TOKENS:
        return "extra_args", {KEPT_TOKENS: bool(value)}
    if name == "custom_params" and value.keys() == {"return_top_p_token_ids"}:
        return "extra_args", {KEPT_TOKENS: bool(value["return_top_p_token_ids"])}
    near = difflib.get_close_matches(name, [*NATIVE, *RENAMED], n=1, cutoff=0.8)
    hint = f" (did you mean {near[0]}?)" if near else ""
    raise GapError("sampling-parameter", f"The sampling parameter {name}={value!r}{hint}")

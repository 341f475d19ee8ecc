"""The result of a generation, and how it is read from vLLM's replies."""

import base64
import dataclasses
import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from rollout_runtime import releases
from rollout_runtime.errors import BadReply
from rollout_runtime.plugin import PATCH_VARIABLE
from rollout_runtime.sampling import asks_for_kept_tokens

FinishReason = Literal["stop", "length", "abort"]
_FINISH_REASONS: Mapping[str, FinishReason] = {
    "stop": "stop",
    "repetition": "stop",
    "length": "length",
    "abort": "abort",
}
# vLLM's placeholder for a logprob that it does not have. A real one comes with its entry in `top_logprobs`.
_PLACEHOLDER = -9999.0


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int
    completion_tokens: int
    cached_tokens: int


@dataclass(frozen=True)
class Speculation:
    """Every step of the engine but the first checks draft tokens, and gives one more token than it accepts."""

    checks: int
    drafted: int
    accepted: int


@dataclass(frozen=True)
class Generation:
    """What has been generated so far. `finish_reason` is None only in the middle of a stream."""

    request_id: str
    prompt_ids: list[int] = field(repr=False)
    sampling: Mapping[str, Any] = field(repr=False)
    token_ids: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)
    finish_reason: FinishReason | None = None
    cached_tokens: int = 0
    weight_versions: tuple[str, ...] = ()
    """One for each run: more than one after a resume."""
    text: str | None = None
    """None when the client was made with `text=False`."""
    routed_experts: NDArray[np.integer[Any]] | None = field(default=None, repr=False, compare=False)
    """By token, layer and choice, for the prompt and all but the last token. See `enable_return_routed_experts`."""
    kept_tokens: list[list[int]] = field(default_factory=list, repr=False)
    """With `return_kept_tokens`, those that each token was drawn from. An empty list means that nothing was cut."""
    images: tuple[str, ...] = field(default=(), repr=False)
    image_tokens: int = 0
    """What the images add to the length of `prompt_ids`, which has one placeholder for each."""
    speculation: Speculation | None = None
    """Of the last run, on an engine that drafts tokens."""

    @property
    def usage(self) -> Usage:
        return Usage(len(self.prompt_ids) + self.image_tokens, len(self.token_ids), self.cached_tokens)

    @property
    def weight_version(self) -> str | None:
        return self.weight_versions[-1] if self.weight_versions else None

    def extended(self, reply: Mapping[str, Any], earlier_tokens: int = 0) -> Self:
        """This generation followed by a plain reply, or by one chunk of a stream.

        `earlier_tokens` were generated before this run, so the engine took them for a part of the prompt.
        """
        fields: dict[str, Any] = {}
        choice: Mapping[str, Any]
        match reply.get("choices"):
            case []:
                choice, token_ids = {}, self.token_ids
            case [{"token_ids": list(new_ids)} as choice]:
                token_ids = self.token_ids + new_ids
                fields = {"token_ids": token_ids, "logprobs": self.logprobs + _sampled_logprobs(new_ids, choice)}
                fields["finish_reason"] = _finish_reason(choice)
            case _:
                raise BadReply(f"Expected one choice with token ids, but the engine sent {str(reply)[:500]}")
        if usage := reply.get("usage"):
            fields |= self._usage_fields(usage, earlier_tokens, len(token_ids) - earlier_tokens)
        if choice.get("sampling_mask") and asks_for_kept_tokens(self.sampling):
            fields["kept_tokens"] = self.kept_tokens + choice["sampling_mask"]
        if choice.get("routed_experts"):
            fields["routed_experts"] = np.load(io.BytesIO(base64.b64decode(choice["routed_experts"])))
        return dataclasses.replace(self, **fields)

    def checked(self) -> Self:
        """At the end of a run. A stop string can end the output before the engine ends its step."""
        tokens, experts = len(self.token_ids), self.routed_experts
        if asks_for_kept_tokens(self.sampling) and len(self.kept_tokens) < tokens:
            raise BadReply(
                f"The engine sent the kept tokens for {len(self.kept_tokens)} of {tokens} tokens. "
                f"Start it with {PATCH_VARIABLE}=1 and the logprobs mode processed_logprobs."
            )
        routed = self.usage.prompt_tokens + tokens - 1
        if experts is not None and (experts.ndim != 3 or len(experts) < routed):
            raise BadReply(f"The engine sent routed experts of shape {experts.shape} for {routed + 1} tokens.")
        experts = None if experts is None else experts[:routed]
        return dataclasses.replace(self, kept_tokens=self.kept_tokens[:tokens], routed_experts=experts)

    def _usage_fields(self, usage: Mapping[str, Any], earlier_tokens: int, new_tokens: int) -> dict[str, Any]:
        fields = {
            "cached_tokens": (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or self.cached_tokens
        }
        if self.images and usage.get("prompt_tokens"):
            fields["image_tokens"] = usage["prompt_tokens"] - earlier_tokens - len(self.prompt_ids)
        if drafting := usage.get("speculation"):
            checks, accepted = max(drafting["steps"] - 1, 0), max(new_tokens - drafting["steps"], 0)
            fields["speculation"] = Speculation(checks, checks * drafting["drafts_per_step"], accepted)
        return fields


class StreamInterrupted(BadReply):
    """A stream ended without a finish reason, and not because we aborted it. `partial` can be resumed."""

    def __init__(self, cause: str, partial: Generation) -> None:
        super().__init__(cause, partial)
        self.cause = cause
        self.partial = partial

    def __str__(self) -> str:
        tokens = len(self.partial.token_ids)
        return f"Stream {self.partial.request_id} ended without a finish reason after {tokens} tokens: {self.cause}"


def prompt_logprobs(token_ids: Sequence[int], reply: Mapping[str, Any]) -> list[float]:
    """The logprob of each prompt token but the first, which has none."""
    positions = reply.get("prompt_logprobs") or []
    if len(positions) != len(token_ids):
        raise BadReply(f"The engine sent {len(positions)} prompt logprobs for {len(token_ids)} tokens.")
    return [
        _checked((position or {}).get(str(token), {}).get("logprob"), token)
        for token, position in zip(token_ids[1:], positions[1:], strict=True)
    ]


def _sampled_logprobs(token_ids: list[int], choice: Mapping[str, Any]) -> list[float]:
    entries = (choice.get("logprobs") or {}).get("content") or []
    if len(entries) != len(token_ids):
        raise BadReply(f"The engine sent {len(entries)} logprobs for {len(token_ids)} tokens.")
    return [_sampled_logprob(token, entry) for token, entry in zip(token_ids, entries, strict=True)]


def _sampled_logprob(token: int, entry: Mapping[str, Any]) -> float:
    if (named := releases.logprob_token(entry)) != f"token_id:{token}":
        raise BadReply(f"The logprobs are misaligned: the one for token {token} is that of {named!r}.")
    missing = entry.get("logprob") == _PLACEHOLDER and (
        not entry.get("top_logprobs") or releases.was_not_a_number(entry)
    )
    return _checked(None if missing else entry.get("logprob"), token)


def _checked(logprob: object, token: int) -> float:
    if not isinstance(logprob, int | float) or math.isnan(logprob):
        raise BadReply(f"The engine sent no logprob for token {token}.")
    return float(logprob)


def _finish_reason(choice: Mapping[str, Any]) -> FinishReason | None:
    reason = choice.get("finish_reason")
    if reason is not None and reason not in _FINISH_REASONS:
        raise BadReply(f"The engine finished with {reason!r}.")
    return _FINISH_REASONS.get(reason or "")

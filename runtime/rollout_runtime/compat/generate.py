"""SGLang's /generate, answered by the runtime's client."""

import asyncio
import base64
import contextlib
import functools
import itertools
import json
import os
import time
from collections.abc import AsyncGenerator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from rollout_runtime.client import Client
from rollout_runtime.compat.call import Call
from rollout_runtime.compat.servers import context_length, is_disaggregated, served_model
from rollout_runtime.disaggregation.client import PrefillDecodeClient
from rollout_runtime.errors import EngineRefused, InvalidRequest
from rollout_runtime.gaps import GapError
from rollout_runtime.generation import Generation
from rollout_runtime.text import Tokenizer, load_tokenizer

_FIELDS = {"input_ids", "text", "sampling_params", "stream", "rid"}
_FIELDS |= {"return_logprob", "logprob_start_len", "return_routed_experts", "image_data"}
_GAP_FIELDS = {"audio_data": "multimodal", "video_data": "multimodal"}
_SGLANG_DEFAULT_BUDGET = 128
_LOWEST_TEMPERATURE = 0.01
_SESSION_HEADERS = ("x-session-id", "x-smg-routing-key")

_tokenizers: dict[str, Tokenizer] = {}


@dataclass(frozen=True)
class GenerateCall:
    call: Call
    client: Client
    prompt_ids: list[int]
    sampling: Mapping[str, Any]
    started: float

    @classmethod
    async def prepare(cls, call: Call) -> Self:
        for name, gap in _GAP_FIELDS.items():
            if call.body.get(name):
                raise GapError(gap, f"The field {name} of /generate")
        call.allow_only(_FIELDS)
        sampling = _as_sglang_reads(call.body.get("sampling_params") or {})
        if call.body.get("return_logprob"):
            require_true_logprobs(sampling)
        budget = sampling.get("max_new_tokens", sampling.get("max_tokens"))
        # A teacher only scores token ids, and its checkpoint may lie on another host.
        if call.server not in _tokenizers and (budget != 0 or call.body.get("input_ids") is None):
            _tokenizers[call.server] = await asyncio.to_thread(_tokenizer, call)
        tokenizer = _tokenizers.get(call.server)
        prompt_ids = _prompt_ids(call.body, tokenizer)
        _require_room(call, len(prompt_ids), sampling)
        kind = PrefillDecodeClient if is_disaggregated(call) else Client
        client = kind(call.server, tokenizer=tokenizer, text=tokenizer is not None, api_key=call.api_key)
        return cls(call, client, prompt_ids, sampling, time.monotonic())

    @property
    def streams(self) -> bool:
        return bool(self.call.body.get("stream"))

    async def reply(self) -> dict[str, Any]:
        scores = await self._prompt_scores()
        return self._render(await self.client.generate(self.prompt_ids, self.sampling, **self._options), scores)

    async def events(self) -> AsyncGenerator[bytes, None]:
        """Server-sent events, each with everything so far, as SGLang's are."""
        scores = await self._prompt_scores()
        async with contextlib.aclosing(self.client.stream(self.prompt_ids, self.sampling, **self._options)) as stream:
            async for so_far in stream:
                yield f"data: {json.dumps(self._render(so_far, scores))}\n\n".encode()
        yield b"data: [DONE]\n\n"

    @functools.cached_property
    def _options(self) -> dict[str, Any]:
        session = next(filter(None, map(self.call.headers.get, _SESSION_HEADERS)), None)
        return {"request_id": self.call.body.get("rid"), "session_id": session, "images": self._images}

    @functools.cached_property
    def _images(self) -> list[str]:
        images = self.call.body.get("image_data") or []
        return [_image_url(each) for each in ([images] if isinstance(images, str) else images)]

    async def _prompt_scores(self) -> list[list[Any]]:
        """From `logprob_start_len` on. As in SGLang, the first has no logprob, and the temperature does not count."""
        start = self.call.body.get("logprob_start_len")
        if start is None or start < 0 or not self.call.body.get("return_logprob"):
            return []
        logprobs = [None, *(await self.client.score(self.prompt_ids, images=self._images))[start:]]
        return [[logprob, token, None] for logprob, token in zip(logprobs, self.prompt_ids[start:], strict=False)]

    def _render(self, generation: Generation, prompt_scores: list[list[Any]]) -> dict[str, Any]:
        if generation.image_tokens:  # only the engine knew how long the prompt is
            _require_room(self.call, generation.usage.prompt_tokens, self.sampling)
        meta_info: dict[str, Any] = {
            "id": generation.request_id,
            "finish_reason": generation.finish_reason and {"type": generation.finish_reason},
            "prompt_tokens": generation.usage.prompt_tokens,
            "completion_tokens": generation.usage.completion_tokens,
            "cached_tokens": generation.usage.cached_tokens,
            "e2e_latency": time.monotonic() - self.started,
        }
        if generation.weight_version is not None:
            meta_info["weight_version"] = generation.weight_version
        if self.call.body.get("return_logprob"):
            sampled = zip(generation.logprobs, generation.token_ids, strict=True)
            if generation.token_ids or generation.finish_reason != "abort":  # RL2 reads the first entry of any list
                meta_info["output_token_logprobs"] = [[logprob, token, None] for logprob, token in sampled]
            meta_info["input_token_logprobs"] = prompt_scores
        if self.call.body.get("return_routed_experts"):
            meta_info |= _routed_experts(generation)
        if generation.kept_tokens:
            meta_info["top_p_token_ids"] = _int32_text(list(itertools.chain(*generation.kept_tokens)))
            meta_info["top_p_token_offsets"] = _int32_text(np.cumsum([0, *map(len, generation.kept_tokens)]))
        if drafts := generation.speculation:
            meta_info["spec_verify_ct"] = drafts.checks
            meta_info |= {"spec_draft_token_num": drafts.drafted, "spec_accept_token_num": drafts.accepted}
        return {"text": generation.text or "", "output_ids": generation.token_ids, "meta_info": meta_info}


def _as_sglang_reads(given: Mapping[str, Any]) -> dict[str, Any]:
    sampling = dict(given)
    if not sampling.keys() & {"max_new_tokens", "max_tokens"}:
        sampling["max_new_tokens"] = _SGLANG_DEFAULT_BUDGET
    if sampling.get("ignore_eos"):
        sampling.pop("stop_token_ids", None)
    if sampling.get("repetition_penalty") not in (None, 1):
        raise GapError("sampling-parameter", "A repetition_penalty that leaves the prompt's tokens alone")
    return sampling


def require_true_logprobs(sampling: Mapping[str, Any]) -> None:
    """Refuses the settings under which vLLM's logprobs are not those that a trainer works out."""
    if sampling.get("min_p"):
        raise GapError("sampling-parameter", "A min_p that leaves the logprobs alone")
    if 0 < (sampling.get("temperature") or 0) < _LOWEST_TEMPERATURE:
        raise InvalidRequest(f"vLLM raises a temperature below {_LOWEST_TEMPERATURE} to that value. Use it, or 0.")


def _require_room(call: Call, prompt_tokens: int, sampling: Mapping[str, Any]) -> None:
    """vLLM would cut the answer short without a word."""
    limit, budget = context_length(call), sampling.get("max_new_tokens", sampling.get("max_tokens"))
    if limit and prompt_tokens + (budget or 0) > limit:
        cause = f"A prompt of {prompt_tokens} tokens and {budget} new ones exceed the context of {limit}."
        raise EngineRefused(call.server + call.route, 400, json.dumps({"error": {"message": cause}}))


def _image_url(image: object) -> str:
    """SGLang also takes a path, and base64 without a heading."""
    if not isinstance(image, str):
        raise GapError("request-field", "An image that is not a URL, a path or base64")
    if image.startswith(("data:", "http://", "https://")):
        return image
    if os.path.isfile(path := image.removeprefix("file://")):  # noqa: PTH113  Path raises for a very long name
        image = base64.b64encode(Path(path).read_bytes()).decode()
    return f"data:image/png;base64,{image}"  # vLLM goes by the content


def _int32_text(numbers: ArrayLike) -> str:
    return base64.b64encode(np.asarray(numbers, "<i4").tobytes()).decode()


def _routed_experts(generation: Generation) -> dict[str, str]:
    if generation.routed_experts is not None:
        return {"routed_experts": _int32_text(generation.routed_experts)}
    if generation.token_ids and generation.finish_reason in ("stop", "length"):
        raise InvalidRequest("The engine returned no routed experts. Start it with enable_return_routed_experts.")
    return {}


def _tokenizer(call: Call) -> Tokenizer:
    """Upstream runs the code in its own checkpoint's folder to load the same tokenizer."""
    return load_tokenizer(served_model(call), trust_local_code=True)


def _prompt_ids(body: Mapping[str, Any], tokenizer: Tokenizer | None) -> list[int]:
    match body.get("input_ids"), body.get("text"):
        case ([[*_], *_], _) | (None, list()):
            raise GapError("request-field", "A batch of prompts in one /generate")
        case list(token_ids), _:
            return token_ids
        case None, str(text) if tokenizer is not None:
            return tokenizer.encode(text)
    raise InvalidRequest("/generate needs input_ids or text.")

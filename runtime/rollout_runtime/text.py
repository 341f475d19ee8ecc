"""Text for a generation. vLLM's token route returns none, so it is decoded here."""

import functools
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol

from rollout_runtime.errors import InvalidRequest
from rollout_runtime.generation import Generation

_LOADING = threading.Lock()
_UNFINISHED = "\N{REPLACEMENT CHARACTER}"
"""A character whose other bytes are still to come."""
_WINDOW, _CONTEXT = 16, 4


class Tokenizer(Protocol):
    def encode(self, text: str) -> list[int]: ...

    def decode(self, token_ids: list[int], **options: Any) -> str: ...


def load_tokenizer(model: str, trust_local_code: bool = False) -> Tokenizer:
    """Loads once however many requests ask at the same time."""
    with _LOADING:
        return _load(model, trust_local_code and Path(model).is_dir())


@functools.cache
def _load(model: str, trust_code: bool) -> Tokenizer:
    try:
        import transformers

        auto: Any = transformers.AutoTokenizer
        tokenizer: Tokenizer = auto.from_pretrained(model, trust_remote_code=trust_code)
    except (ImportError, OSError, ValueError) as error:
        raise InvalidRequest(
            f"Cannot load the tokenizer of {model} on this host: {error}\nGive the client a tokenizer, or text=False."
        ) from error
    return tokenizer


def _decoder(tokenizer: Tokenizer, sampling: Mapping[str, Any]) -> Callable[[list[int]], str]:
    return functools.partial(
        tokenizer.decode,
        skip_special_tokens=sampling.get("skip_special_tokens", True),
        spaces_between_special_tokens=sampling.get("spaces_between_special_tokens", True),
        clean_up_tokenization_spaces=False,
    )


class GrowingText:
    """The text of a stream. A token's text depends on those just before it, so each chunk is decoded after them."""

    def __init__(self, tokenizer: Tokenizer, sampling: Mapping[str, Any]) -> None:
        self._decode = _decoder(tokenizer, sampling)
        self._settled = ""
        self._start = 0
        self._known = 0
        """How much of the text of the tokens from `_start` on is in `_settled`."""

    def of(self, token_ids: list[int]) -> str:
        window = self._decode(token_ids[self._start :])
        text = self._settled + window[self._known :]
        if window.endswith(_UNFINISHED):
            return text.rstrip(_UNFINISHED)
        if len(token_ids) - self._start > _WINDOW:
            context = self._decode(token_ids[-_CONTEXT:])
            if context.strip() and _UNFINISHED not in context:
                self._settled, self._start, self._known = text, len(token_ids) - _CONTEXT, len(context)
        return text


def output_text(generation: Generation, tokenizer: Tokenizer) -> str:
    """The decoded output, without the stop token or stop string unless the sampling parameters keep it."""
    sampling = generation.sampling
    decode = _decoder(tokenizer, sampling)
    text = decode(generation.token_ids)
    if generation.finish_reason != "stop":
        return text
    keep_stop = sampling.get("include_stop_str_in_output", False)
    before_last_token = decode(generation.token_ids[:-1])
    if span := _stop_string(text, len(before_last_token), sampling.get("stop", [])):
        return text[: span.stop if keep_stop else span.start]
    return text if keep_stop else before_last_token


def _stop_string(text: str, last_token_start: int, stops: str | list[str]) -> range | None:
    """Where the stop string that the last token completed lies. An earlier one was overruled by `min_tokens`."""
    for stop in [stops] if isinstance(stops, str) else stops:
        start = text.find(stop, max(last_token_start - len(stop), 0))
        if start >= 0:
            return range(start, start + len(stop))
    return None

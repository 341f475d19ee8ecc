"""Builds vLLM's reasoning and tool-call parsers for text alone, without the model's tokenizer.

A parser looks up the ids of its markers when it is built, but compares ids only in a stream. A whole text is parsed as
text. So a vocabulary that has every marker serves as well as the model's own.
"""

import difflib
import functools
import zlib
from collections.abc import Callable, Collection, Sequence
from typing import Any

from rollout_runtime.compat.parser_names import NEED_TOKEN_IDS, NEED_TOKENIZER, RENAMED, Kind
from rollout_runtime.errors import InvalidRequest

# The switches by which chat templates turn reasoning on. With them off, some parsers leave the text as it is.
_THINKING = {"thinking": True, "enable_thinking": True, "reasoning_effort": "high"}


@functools.cache
def check_parser_name(kind: Kind, name: str) -> str:
    """Takes SGLang's name for a parser, or vLLM's, and returns vLLM's. Raises `InvalidRequest` if it cannot be used."""
    (reasoning_parser if kind == "reasoning" else tool_parser)(name)
    return _vllm_name(kind, name)


def _vllm_name(kind: Kind, name: str) -> str:
    name = name.lower() if kind == "reasoning" else name  # as in SGLang
    return RENAMED[kind].get(name, name)


def reasoning_parser(name: str) -> Any:
    from vllm.reasoning import ReasoningParserManager as Manager

    known = _require_known("reasoning", name, Manager.list_registered())
    return _build(name, lambda: Manager.get_reasoning_parser(known)(_tokenizer(), chat_template_kwargs=_THINKING))


def tool_parser(name: str, tools: Sequence[Any] = (), text: str = "") -> Any:
    """`text` is what it will parse."""
    from vllm.tool_parsers import ToolParserManager as Manager

    known = _require_known("tool-call", name, Manager.list_registered())
    # Mistral has two formats, and its parser takes the newer one if the vocabulary has this token.
    lacks = ["[ARGS]"] if text.partition("[TOOL_CALLS]")[2].lstrip().startswith(("[", "{")) else []
    return _build(name, lambda: Manager.get_tool_parser(known)(_tokenizer(lacks), list(tools)))


def chat_request(tools: Sequence[dict[str, Any]] = ()) -> Any:
    """Parsers read the tools from it, for the types of their arguments."""
    from vllm.entrypoints.openai.chat_completion.protocol import ChatCompletionRequest

    return ChatCompletionRequest.model_validate({"messages": []} | ({"tools": list(tools)} if tools else {}))


def _require_known(kind: Kind, name: str, registered: Collection[str]) -> str:
    known = _vllm_name(kind, name)
    if known in NEED_TOKEN_IDS:
        raise InvalidRequest(
            f"The {kind} parser {name!r} cannot be used: vLLM parses this format only from token ids, "
            "and the caller gives text. Parse it with the openai-harmony package."
        )
    if known in NEED_TOKENIZER and known in registered:
        raise InvalidRequest(f"The {kind} parser {name!r} needs the model's tokenizer. Name the model's own parser.")
    if known not in registered:
        names = sorted({*registered, *RENAMED[kind]} - NEED_TOKEN_IDS - NEED_TOKENIZER)
        near = "".join(f" The nearest name is {each}." for each in difflib.get_close_matches(name, names, 1, 0.8))
        raise InvalidRequest(f"vLLM has no {kind} parser for {name!r}.{near} Use one of {', '.join(names)}.")
    return known


def _build(name: str, build: Callable[[], Any]) -> Any:
    try:
        return build()
    except ImportError as error:
        raise InvalidRequest(f"vLLM's parser for {name!r} needs a package that is not installed: {error}") from error


def _id(token: str) -> int:
    return zlib.crc32(token.encode())


class _EveryMarker(dict[str, int]):
    def __init__(self, lacks: Collection[str]) -> None:
        self._lacks = lacks

    def __contains__(self, token: object) -> bool:
        return token not in self._lacks

    def __missing__(self, token: str) -> int:
        return _id(token)

    def get(self, token: str, default: Any = None, /) -> Any:
        return default if token in self._lacks else _id(token)


class _TextOnlyTokenizer:
    """It cannot decode, so a parser that does need real tokens fails, and returns nothing wrong."""

    def __init__(self, lacks: Collection[str]) -> None:
        self._vocabulary = _EveryMarker(lacks)

    def get_vocab(self) -> dict[str, int]:
        return self._vocabulary

    def convert_tokens_to_ids(self, token: str) -> int:
        return _id(token)

    def encode(self, text: str, **_: object) -> list[int]:
        return [_id(text)]


def _tokenizer(lacks: Collection[str] = ()) -> Any:
    return _TextOnlyTokenizer(lacks)

"""Upstream's `ReasoningParser` and `FunctionCallParser`, on vLLM's parsers. They take SGLang's names and vLLM's.

vLLM reads the model's format. What surrounds that follows SGLang, since upstream's code expects it: when a text counts
as reasoning, what is left of it beside the calls, and which calls are left out. A format that only vLLM knows is
parsed as it is there.
"""

import contextlib
import json
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from pydantic import BaseModel

from rollout_runtime.compat import vllm_parsers
from rollout_runtime.compat.parser_names import CALL_FORMATS, OPENED_BY_PROMPT, TAGGED, CallFormat
from rollout_runtime.errors import InvalidRequest

_UNTYPED_AS_JSON = ("glm45", "glm47")
_NO_STREAMS = "The runtime's parsers take whole texts only. Collect the chunks, and call parse_non_stream."
_AS_IN_VLLM = CallFormat("", checks_names=False)


class Function(BaseModel):
    name: str
    description: str | None = None
    parameters: Any = None
    strict: bool = False


class Tool(BaseModel):
    type: str = "function"
    function: Function


class ToolCallItem(BaseModel):
    tool_index: int
    name: str | None = None
    parameters: str
    """The arguments, as JSON text."""


class ReasoningParser:
    def __init__(
        self,
        model_type: str | None = None,
        stream_reasoning: bool = True,
        force_reasoning: bool | None = None,
        *,
        tokenizer: object = None,
    ) -> None:
        """`force_reasoning` says that the prompt ended with the opening tag."""
        if not model_type:
            raise InvalidRequest("ReasoningParser needs the name of a parser as its model_type.")
        self._name = model_type
        self._is_tagged = vllm_parsers.check_parser_name("reasoning", model_type) in TAGGED
        self._opened_by_prompt = force_reasoning or model_type.lower() in OPENED_BY_PROMPT

    def parse_non_stream(self, full_text: str) -> tuple[str, str]:
        """Returns the reasoning, and the rest."""
        parser = vllm_parsers.reasoning_parser(self._name)
        if not self._is_tagged:
            return _split(parser, full_text)
        start, end = parser.reasoning_start_str, parser.reasoning_end_str
        if not self._opened_by_prompt and start not in full_text:
            return "", full_text  # vLLM would take a plain answer for reasoning that was cut short
        inside, closed, after = full_text.removeprefix(start).partition(end)
        # vLLM is not shown what follows the end tag, since it would take further tags out of it, even inside a call.
        reasoning, rest = _split(parser, start + inside + closed)
        reasoning = reasoning.removeprefix(start)
        if closed:
            return inside if rest else reasoning, after  # vLLM stops at a call, but one in here was only considered
        return reasoning, rest

    def parse_stream_chunk(self, chunk_text: str) -> NoReturn:
        raise InvalidRequest(_NO_STREAMS)


def _split(parser: Any, text: str) -> tuple[str, str]:
    reasoning, rest = parser.extract_reasoning(text, vllm_parsers.chat_request())
    return reasoning or "", rest or ""


class FunctionCallParser:
    def __init__(self, tools: Sequence[Tool], tool_call_parser: str, tokenizer: object = None) -> None:
        self.tools = tools
        self._name = vllm_parsers.check_parser_name("tool-call", tool_call_parser)
        self._format = CALL_FORMATS.get(self._name, _AS_IN_VLLM)
        # Built here, so that a bad schema is not mistaken for a bad call.
        self._request = vllm_parsers.chat_request([tool.model_dump(exclude_none=True) for tool in tools or ()])

    def has_tool_call(self, text: str) -> bool:
        """Whether a call begins in the text. It may still be malformed."""
        if self._format is _AS_IN_VLLM:
            return bool(self.parse_non_stream(text)[1])
        return bool(self.tools and re.search(self._format.opening, text))

    def parse_non_stream(self, full_text: str) -> tuple[str, list[ToolCallItem]]:
        """Returns the text beside the calls, and the calls. Without a call that can be used, the text stays whole."""
        opening = re.search(self._format.opening, full_text)
        if not self.tools or not opening:
            return full_text, []
        start, end = opening.start(), len(full_text)
        if self._format.closing:
            end = max((each.end() for each in re.finditer(self._format.closing, full_text)), default=start)
        rest, found = self._extract(full_text[start:end])
        places = {tool.function.name: place for place, tool in enumerate(self.tools)}
        calls = [
            ToolCallItem(
                tool_index=number if self._format.numbers_calls else places.get(call.name, -1),
                name=call.name,
                parameters=self._typed(call) if self._name in _UNTYPED_AS_JSON else call.arguments,
            )
            for number, call in enumerate(found)
            if call.name in places or not self._format.checks_names
        ]
        if not calls:
            return full_text, []
        if self._format is not _AS_IN_VLLM:
            rest = full_text[:start] + (full_text[end:] if self._format.keeps_text_after else "")
        return rest.strip() if self._format.strips_text else rest, calls

    def parse_stream_chunk(self, chunk_text: str) -> NoReturn:
        raise InvalidRequest(_NO_STREAMS)

    def _typed(self, call: Any) -> str:
        """vLLM leaves an argument as text if its schema names no type, as one with a `$ref` does."""
        tool = next((each for each in self.tools if each.function.name == call.name), None)
        schemas = ((tool and tool.function.parameters) or {}).get("properties") or {}
        arguments = json.loads(call.arguments)
        for name, value in arguments.items():
            if isinstance(value, str) and not {"type", "anyOf", "oneOf", "enum"} & set(schemas.get(name) or ()):
                with contextlib.suppress(ValueError):
                    arguments[name] = json.loads(value)
        return json.dumps(arguments, ensure_ascii=False)

    def _extract(self, text: str) -> tuple[str, list[Any]]:
        rest, calls = "", []
        # vLLM's parser for this format gives up all calls if one is malformed.
        for part in re.split("(?<=</tool_call>)", text) if self._name == "hermes" else [text]:
            parser = vllm_parsers.tool_parser(self._name, self._request.tools, part)
            result = parser.extract_tool_calls(part, self._request)
            rest += result.content or ""
            calls += [call.function for call in result.tool_calls]
        return rest, calls

"""GitHub's `${{ }}` expressions, as far as the contexts that are given decide them."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from syncbot.ci.reading.found import as_text

UNDECIDED: Any = type("Undecided", (), {})()
_EXPRESSION = re.compile(r"\$\{\{((?:'[^']*'|[^'])*?)\}\}")
_TOKEN = re.compile(r"'(?:[^']|'')*'|[\w-]+|==|!=|&&|\|\||\S")
_CONSTANTS = {"true": True, "false": False, "null": None}


def _folded(value: Any) -> str:
    return as_text(value).lower()


def _contains(whole: Any, part: Any) -> bool:
    return _folded(part) in (map(_folded, whole) if isinstance(whole, list) else _folded(whole))


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "contains": _contains,
    "startswith": lambda whole, part: _folded(whole).startswith(_folded(part)),
    "endswith": lambda whole, part: _folded(whole).endswith(_folded(part)),
    "format": lambda text, *values: re.sub(r"\{(\d+)\}", lambda match: as_text(values[int(match[1])]), text),
    "fromjson": json.loads,
}


class OpenContext(dict[str, Any]):
    """A context of which only some members are known. In any other mapping, a missing member is null."""


def evaluate(expression: str, contexts: Mapping[str, Any]) -> Any:
    """Its value, or UNDECIDED. `contexts` may also hold functions, such as `cancelled`."""
    parser = _Parser(expression, contexts)
    try:
        value = parser.either()
    except (IndexError, TypeError, ValueError, RecursionError):
        return UNDECIDED
    return UNDECIDED if parser.tokens else value


def filled(value: Any, contexts: Mapping[str, Any]) -> Any:
    """Data of a workflow with each expression replaced by its value. An undecided one stays as it is written."""
    if isinstance(value, dict):
        return {key: filled(item, contexts) for key, item in value.items()}
    if isinstance(value, list):
        return [filled(item, contexts) for item in value]
    if not isinstance(value, str):
        return value

    def text_of(match: re.Match[str]) -> str:
        result = evaluate(match[1], contexts)
        return match[0] if result is UNDECIDED else as_text(result)

    first = _EXPRESSION.match(value)
    if first and first.end() == len(value.rstrip()) and isinstance(whole := evaluate(first[1], contexts), dict | list):
        return whole
    return _EXPRESSION.sub(text_of, value)


def _is_true(value: Any) -> bool:
    return isinstance(value, dict | list) or bool(value)


class _Parser:
    def __init__(self, expression: str, contexts: Mapping[str, Any]) -> None:
        self.tokens = _TOKEN.findall(expression)[::-1]
        self._contexts = contexts

    def _takes(self, token: str) -> bool:
        return self.tokens[-1:] == [token] and bool(self.tokens.pop())

    def either(self) -> Any:
        value = self._both()
        while self._takes("||"):
            other = self._both()
            value = value if _is_true(value) else other
        return value

    def _both(self) -> Any:
        value = self._comparison()
        while self._takes("&&"):
            other = self._comparison()
            value = other if _is_true(value) and (value is not UNDECIDED or other is False) else value
        return value

    def _comparison(self) -> Any:
        value = self._negation()
        while (is_equal := self._takes("==")) or self._takes("!="):
            other = self._negation()
            is_open = value is UNDECIDED or other is UNDECIDED
            value = UNDECIDED if is_open else (_folded(value) == _folded(other)) == is_equal
        return value

    def _negation(self) -> Any:
        if self._takes("!"):
            value = self._negation()
            return value if value is UNDECIDED else not _is_true(value)
        value = self._atom()
        while self._takes("."):
            value = _member(value, self.tokens.pop())
        return value

    def _atom(self) -> Any:
        token = self.tokens.pop()
        if token == "(":
            value = self.either()
            return value if self._takes(")") else UNDECIDED
        if token.startswith("'"):
            return token[1:-1].replace("''", "'")
        if self._takes("("):
            arguments = []
            while not self._takes(")"):
                arguments.append(self.either())
                self._takes(",")
            function = _FUNCTIONS.get(token.lower()) or self._contexts.get(token)
            return UNDECIDED if function is None or UNDECIDED in arguments else function(*arguments)
        return int(token) if token.isdecimal() else _CONSTANTS.get(token, self._contexts.get(token, UNDECIDED))


def _member(value: Any, name: str) -> Any:
    if isinstance(value, list):
        return value if name == "*" else [_member(item, name) for item in value]
    if isinstance(value, dict):
        return value.get(name, UNDECIDED if isinstance(value, OpenContext) else None)
    return value if value is UNDECIDED else None

"""The routes that each function of a Python file writes, and the imported callables that it calls."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from syncbot.text.python.bindings import shorthands
from syncbot.text.python.outline import split_off_functions
from syncbot.text.python.syntax import last_name, string
from syncbot.text.source import SourceFile

_ROUTE = re.compile(r"(?::\d+)?((?:/[a-z][\w-]*)+)(?![\w-]|\.\w)")
_WHOLE_URL = re.compile(r"(https?://[^/\s]+)(/\S*)")
_IS_AN_ADDRESS = re.compile(r"(?i)http|url|endpoint|addr|port\b")
_HELPERS_ROUTE = re.compile(r"/?([a-z]\w*(?:/\w+)*)")
_SENDS = re.compile(r"(?i)request|post|fetch")


class Route(NamedTuple):
    path: str
    line: int
    address: str | None = None
    """The source of what comes before the path; None for a path that stands alone."""
    helper: str | None = None
    """For a word that is only a route if this function, whose first argument it is, makes one of it."""
    fields: tuple[str, ...] = ()
    """Those of a body that is written out in the same call, unless they are set to nothing."""


class HttpScope(NamedTuple):
    routes: list[Route]
    calls: list[str]


def http_scopes(file: SourceFile) -> list[HttpScope]:
    """For `context.cached`. A nested function counts with the one around it, and all other code as one scope."""
    if file.syntax is None:
        return []
    imported = {name: dotted for name, (dotted, _) in shorthands(file.syntax).items()}
    rest, functions = split_off_functions(file.syntax)
    scopes = [list(ast.walk(function)) for function in functions]
    found = (HttpScope(_routes(nodes), _calls(nodes, imported)) for nodes in (*scopes, rest))
    return [scope for scope in found if scope.routes]


def _calls(nodes: list[ast.AST], imported: dict[str, str]) -> list[str]:
    callees = (ast.unparse(node.func).partition(".") for node in nodes if isinstance(node, ast.Call))
    return sorted({imported.get(head, head) + dot + rest for head, dot, rest in callees if head.isidentifier()})


def _routes(nodes: list[ast.AST]) -> list[Route]:
    """Of the readings of one path on one line, the one that knows its address counts."""
    found = sorted((route for node in nodes for route in _routes_in(node)), key=lambda route: route.address is not None)
    fields = {
        (route.path, route.line): written
        for node in nodes
        if isinstance(node, ast.Call) and (written := _body_fields(node))
        for part in (node, *node.args[:1])
        for route in _routes_in(part)
    }
    routes = {(route.path, route.line, route.helper): route for route in found}.values()
    return [route._replace(fields=fields.get((route.path, route.line), ())) for route in routes]


def _body_fields(call: ast.Call) -> tuple[str, ...]:
    for body in (*(each.value for each in call.keywords if each.arg == "json"), *call.args[1:]):
        if isinstance(body, ast.Dict):
            pairs = zip(map(string, body.keys), body.values, strict=True)
            return tuple(
                key for key, value in pairs if key and not (isinstance(value, ast.Constant) and not value.value)
            )
    return ()


def _routes_in(node: ast.AST) -> Iterator[Route]:
    match node:
        case ast.JoinedStr(values=parts):
            for index, part in enumerate(parts):
                yield from _after(parts[:index], string(part), node.lineno)
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            yield from _after([left], string(right), node.lineno)
        case ast.Constant(value=str(text)):
            if url := _WHOLE_URL.fullmatch(text):
                yield from _after([ast.Constant(url[1])], url[2], node.lineno)
            elif alone := _ROUTE.fullmatch(text):
                yield Route(alone[1], node.lineno)
        case ast.Call(func=callee, args=[first, *others]):
            if word := _HELPERS_ROUTE.fullmatch(string(first) or ""):
                yield Route(f"/{word[1]}", first.lineno, helper=last_name(callee) or "?")
            elif others and _SENDS.search(last_name(callee)):
                yield from _beside(first, others[0])


def _beside(address: ast.expr, route: ast.expr) -> Iterator[Route]:
    """As in `request(url, "route")`. Of a computed route, only a query may follow the written part."""
    path, query, _ = (
        string(route.values[0] if isinstance(route, ast.JoinedStr) and route.values else route) or ""
    ).partition("?")
    if (query or isinstance(route, ast.Constant)) and (word := _HELPERS_ROUTE.fullmatch(path)):
        yield from _after([address], f"/{word[1]}", route.lineno)


def _after(before: list[ast.expr], text: str | None, line: int) -> Iterator[Route]:
    if route := _ROUTE.match(text or ""):
        address = " ".join(map(ast.unparse, before))
        if _IS_AN_ADDRESS.search(address):
            yield Route(route[1], line, address)

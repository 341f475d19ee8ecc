"""The calls that one call expression stands for: itself, and that of a function which it hands on with arguments."""

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from syncbot.text.python import syntax

_PLACE_OF_THE_FUNCTION = {"partial": 0, "to_thread": 0, "submit": 0, "run_in_executor": 1}
_TAKE_A_TARGET = ("Thread", "Process")


class CallForm(NamedTuple):
    callee: ast.expr
    args: list[ast.expr]
    keywords: list[ast.keyword]
    manner: Literal["direct", "partial", "remote"] = "direct"
    """A partial call may get more arguments later. Ray's remote call is the same for a coroutine as for a function."""


def call_forms(call: ast.Call) -> Iterator[CallForm]:
    yield CallForm(call.func, call.args, call.keywords)
    name = syntax.last_name(call.func)
    place = _PLACE_OF_THE_FUNCTION.get(name)
    if isinstance(call.func, ast.Call):
        return
    if place is not None and len(call.args) > place:
        manner: Literal["direct", "partial"] = "partial" if name == "partial" else "direct"
        yield CallForm(call.args[place], call.args[place + 1 :], call.keywords, manner)
    elif name in _TAKE_A_TARGET and "target" in (given := {each.arg: each.value for each in call.keywords}):
        args = given.get("args", ast.Tuple([]))
        keywords = [ast.keyword(None, given["kwargs"])] if "kwargs" in given else []
        spelt: list[ast.expr] = args.elts if isinstance(args, ast.Tuple | ast.List) else [ast.Starred(args)]
        yield CallForm(given["target"], spelt, keywords)
    elif name == "replace" and len(call.args) == 1 and call.keywords:
        yield CallForm(ast.Call(ast.Name("type"), call.args, []), [], call.keywords, "partial")
    elif name == "remote" and isinstance(call.func, ast.Attribute) and not _is_rays(call.func):
        callee = call.func.value
        while inner := remote_target(callee):
            callee = inner
        yield CallForm(callee, call.args, call.keywords, "remote")


def remote_target(node: ast.expr) -> ast.expr | None:
    """The `X` of `ray.remote(X)`, `ray.remote(num_gpus=1)(X)` and `X.options(num_gpus=1)`."""
    match node:
        case ast.Call(func=callee, args=[target]) if _is_rays(callee):
            return target
        case ast.Call(func=ast.Call(func=callee), args=[target]) if _is_rays(callee):
            return target
        case ast.Call(func=ast.Attribute(value=target, attr="options"), args=[]):
            return target
    return None


def _is_rays(callee: ast.expr) -> bool:
    match callee:
        case ast.Name(id="remote") | ast.Attribute(value=ast.Name(id="ray"), attr="remote"):
            return True
    return False

"""Tells the objects that send HTTP requests from others that have a `get`."""

import ast
from collections.abc import Iterator

from syncbot.rewrite.python_outline import Outline
from syncbot.text.python.syntax import FunctionNode

_LIBRARIES = ("requests", "httpx", "aiohttp")
_CLIENTS = ("Session", "session", "Client", "AsyncClient", "ClientSession")


def is_client(outline: Outline, receiver: str, position: int) -> bool:
    """Whether an expression is an HTTP library, or only ever one of its clients as seen from an offset."""
    functions = [node for node in outline.enclosing(position) if isinstance(node, FunctionNode)]
    for scope in [*(reversed(functions) if receiver.isidentifier() else ()), outline.tree]:
        if scope and (values := list(_values(scope, receiver))):
            return all(value is not None and _makes_a_client(outline, value) for value in values)
    if receiver.endswith("()"):
        return _is_client_class(outline, receiver.removesuffix("()"))
    return outline.imported(receiver) in _LIBRARIES


def _values(scope: ast.AST, name: str) -> Iterator[ast.expr | None]:
    """What a name is given, or its annotation; None where it is bound in a way that shows neither."""
    shown: dict[ast.AST, ast.expr] = {}
    pending = [scope]
    while pending:
        node = pending.pop()
        match node:
            case ast.Assign(targets=targets, value=value):
                shown |= dict.fromkeys(targets, value)
            case ast.AnnAssign(target=target, annotation=value):
                shown[target] = value
            case ast.withitem(optional_vars=ast.expr() as target, context_expr=value):
                shown[target] = value
            case ast.arg(arg=parameter) if parameter == name:
                yield node.annotation
            case ast.Name(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()) if ast.unparse(node) == name:
                yield shown.get(node)
        if node is scope or not (isinstance(node, FunctionNode) and name.isidentifier()):
            pending += ast.iter_child_nodes(node)


def _makes_a_client(outline: Outline, value: ast.expr) -> bool:
    return _is_client_class(outline, ast.unparse(value.func if isinstance(value, ast.Call) else value))


def _is_client_class(outline: Outline, dotted: str) -> bool:
    parts = outline.imported(dotted).split(".")
    return len(parts) > 1 and parts[0] in _LIBRARIES and parts[-1] in _CLIENTS

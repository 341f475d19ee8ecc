"""Names that code gives as strings: in `__all__`, and in annotations."""

import ast
from collections.abc import Iterator

from syncbot.text.python import syntax
from syncbot.text.python.bindings import assigned_names
from syncbot.text.python.parsing import parse_or_fault

_TAKE_TYPES = frozenset(
    {
        *("optional", "union", "type", "classvar", "final", "callable", "awaitable", "coroutine"),
        *("list", "tuple", "set", "frozenset", "dict", "defaultdict", "ordereddict", "deque", "mapping"),
        *("mutablemapping", "sequence", "collection", "iterable", "iterator", "generator"),
        *("asynciterable", "asynciterator", "asyncgenerator"),
    }
)
"""In lower case. Other generics may take strings that are no types, as `Literal` and the shapes of arrays do."""


def exported(module: ast.Module) -> Iterator[tuple[str, int]]:
    """Each name that is always put in `__all__`, with its line."""
    for statement in module.body:
        match statement:
            case ast.Assign(value=value) | ast.AnnAssign(value=value) if "__all__" in assigned_names(statement):
                yield from _listed(value)
            case ast.AugAssign(target=ast.Name(id="__all__"), op=ast.Add(), value=value):
                yield from _listed(value)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(id="__all__"), "append" | "extend"), [value])):
                yield from _listed(value)


def _listed(node: ast.expr | None) -> Iterator[tuple[str, int]]:
    match node:
        case ast.Constant(value=str(name)):
            yield name, node.lineno
        case ast.List() | ast.Tuple() | ast.BinOp(op=ast.Add()):
            for part in (node.left, node.right) if isinstance(node, ast.BinOp) else node.elts:
                yield from _listed(part)


def in_annotation(node: ast.expr | None, line: int | None = None) -> Iterator[tuple[str, int]]:
    """Each name that stands in quotes, with its line. `line` is that of the string that `node` was read from."""
    parts: list[ast.expr] = []
    match node:
        case ast.Name(id=name) if line:
            yield name, line
        case ast.Constant(value=str(text)):
            match parse_or_fault(text.strip().encode(errors="replace")):
                case ast.Module(body=[ast.Expr(value=quoted)]):
                    yield from in_annotation(quoted, line or node.lineno)
        case ast.Attribute():
            parts = [node.value]
        case ast.BinOp(op=ast.BitOr()):
            parts = [node.left, node.right]
        case ast.Tuple() | ast.List():
            parts = node.elts
        case ast.Subscript(slice=ast.Tuple(elts=[first, *_])) if syntax.last_name(node.value) == "Annotated":
            parts = [node.value, first]
        case ast.Subscript():
            parts = [node.value, node.slice] if syntax.last_name(node.value).lower() in _TAKE_TYPES else [node.value]
    for part in parts:
        yield from in_annotation(part, line)

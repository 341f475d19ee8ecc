"""Tells a parsed namespace from a list, a tuple or a string that is also called `args`."""

import ast
from collections import deque
from collections.abc import Iterator

from syncbot.text.python import syntax
from syncbot.text.source import SourceFile

_CONTAINERS = (list, tuple, dict, set, frozenset, str, bytes, deque)
_METHODS = frozenset(name for each in _CONTAINERS for name in dir(each))
_MAKERS = frozenset({*(each.__name__ for each in _CONTAINERS), "sorted", "split", "Sequence", "List", "Tuple", "Dict"})
_DISPLAYS = ast.List | ast.Tuple | ast.Dict | ast.Set | ast.ListComp | ast.DictComp | ast.SetComp | ast.JoinedStr
_FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def namespace_reads(file: SourceFile) -> dict[str, int]:
    """The first line that reads each attribute of an `args` that may be a parsed namespace."""
    found: dict[str, int] = {}
    scopes: list[tuple[ast.AST, bool]] = [(file.syntax, False)] if file.syntax else []
    for scope, is_container in scopes:
        nodes = list(_own_nodes(scope))
        bindings = list(_bindings(scope, nodes))
        is_container = all(bindings) if bindings else is_container
        scopes += ((node, is_container) for node in nodes if isinstance(node, _FUNCTIONS))
        called = {node.func for node in nodes if isinstance(node, ast.Call)}
        for node in nodes:
            if not isinstance(node, ast.Attribute) or isinstance(node.ctx, ast.Store):
                continue
            is_method = node in called and node.attr in _METHODS
            if syntax.last_name(node.value) == "args" and not (is_method or (is_container and _is_args(node.value))):
                found[node.attr] = min(node.lineno, found.get(node.attr, node.lineno))
    return found


def _own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """An inner function is among them, and its body is not."""
    nodes = list(ast.iter_child_nodes(scope))
    for node in nodes:
        yield node
        if not isinstance(node, _FUNCTIONS):
            nodes += ast.iter_child_nodes(node)


def _bindings(scope: ast.AST, nodes: list[ast.AST]) -> Iterator[bool]:
    """For each place at which a scope binds `args`, whether that is to a container."""
    starred = (scope.args.vararg, scope.args.kwarg) if isinstance(scope, _FUNCTIONS) else ()
    containers: set[ast.AST] = set()
    for node in nodes:  # A statement comes before its targets.
        if isinstance(node, ast.Assign) and _is_container(node.value):
            containers.update(node.targets)
        elif isinstance(node, ast.AugAssign) or (isinstance(node, ast.AnnAssign) and _names_one(node.annotation)):
            containers.add(node.target)
        elif isinstance(node, ast.Starred):
            containers.add(node.value)
        elif isinstance(node, ast.arg) and node.arg == "args":
            yield node in starred or _names_one(node.annotation)
        elif isinstance(node, ast.Name) and node.id == "args" and isinstance(node.ctx, ast.Store):
            yield node in containers


def _is_args(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id == "args"


def _is_container(value: ast.expr) -> bool:
    match value:
        case ast.Call():
            return _names_one(value.func)
        case ast.BinOp() | ast.Subscript(slice=ast.Slice()) | ast.Constant(value=str() | bytes()):
            return True
    return isinstance(value, _DISPLAYS)


def _names_one(node: ast.expr | None) -> bool:
    """Whether an annotation or a callee stands for a container."""
    return node is not None and syntax.last_name(node.value if isinstance(node, ast.Subscript) else node) in _MAKERS

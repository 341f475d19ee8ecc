"""Finds the Python strings that a file later splits at spaces, where quotes stay a part of the words.

Values are followed by name and without regard to scope, so a string may be counted that never gets there.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from syncbot.text.python import syntax
from syncbot.text.python.parsing import parse_python

_PASS_TEXT_ON = frozenset({"join", "format", "replace", "dedent", "str", "list", "tuple", "sorted", "filter"})
_FILL = frozenset({"append", "extend", "insert", "add", "update"})


def is_split_later(source: str, offset: int) -> bool:
    """Whether a string on the line of this offset may reach a `split()`."""
    line = source.count("\n", 0, offset) + 1
    return "split(" in source and any(first <= line <= last for first, last in _split_strings(source))


@lru_cache(maxsize=8)
def _split_strings(source: str) -> list[tuple[int, int]]:
    """The first and last line of each."""
    tree = parse_python(source)
    nodes = list(ast.walk(tree)) if tree else []
    given: defaultdict[str, list[ast.AST]] = defaultdict(list)
    for name, value in _values_by_name(nodes):
        given[name].append(value)
    waiting: list[ast.AST] = [text for node in nodes if isinstance(node, ast.Call) for text in _split_by(node)]
    found = []
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Constant | ast.JoinedStr):
            found.append((node.lineno, node.end_lineno or node.lineno))
        if isinstance(node, ast.Name | ast.Attribute):
            waiting += given.pop(syntax.last_name(node), ())
        is_opaque = isinstance(node, ast.Call) and syntax.last_name(node.func) not in _PASS_TEXT_ON
        waiting += [node.func] if isinstance(node, ast.Call) and is_opaque else syntax.children(node)
    return found


def _split_by(call: ast.Call) -> list[ast.expr]:
    """The text that the call cuts at spaces, if it does. `shlex.split` takes the text as its argument."""
    if not isinstance(call.func, ast.Attribute) or call.func.attr not in ("split", "rsplit"):
        return []
    separator = syntax.string(call.args[0]) if call.args and ast.unparse(call.args[0]) != "None" else " "
    if syntax.last_name(call.func.value) == "re":
        return call.args[1:2] if separator and (" " in separator or r"\s" in separator) else []
    return [call.func.value] if separator == " " else []


def _values_by_name(nodes: list[ast.AST]) -> Iterator[tuple[str, ast.AST]]:
    """What is put in each variable, attribute and parameter, and what each function gives back."""
    functions = {node.name: node for node in nodes if isinstance(node, syntax.FunctionNode)}
    for node in nodes:
        if isinstance(node, ast.Assign):
            yield from ((name, node.value) for target in node.targets for name in _names_in(target))
        elif isinstance(node, ast.AugAssign | ast.AnnAssign | ast.NamedExpr) and node.value:
            yield from ((name, node.value) for name in _names_in(node.target))
        elif isinstance(node, ast.For | ast.comprehension):
            yield from ((name, node.iter) for name in _names_in(node.target))
        elif isinstance(node, syntax.FunctionNode):
            results = (each.value for each in ast.walk(node) if isinstance(each, ast.Return | ast.Yield))
            yield from ((node.name, result) for result in results if result)
            defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
            yield from ((each.arg, value) for each in syntax.parameters(node.args) for value in defaults)
        elif isinstance(node, ast.Call):
            yield from _passed(node, functions.get(syntax.last_name(node.func)))


def _passed(call: ast.Call, function: syntax.FunctionNode | None) -> Iterator[tuple[str, ast.AST]]:
    if isinstance(call.func, ast.Attribute) and call.func.attr in _FILL:
        yield from ((syntax.last_name(call.func.value), value) for value in call.args)
    if function:
        names = [each.arg for each in syntax.parameters(function.args) if each.arg not in ("self", "cls")]
        yield from zip(names, call.args, strict=False)
        yield from ((each.arg, each.value) for each in call.keywords if each.arg)


def _names_in(target: ast.expr) -> list[str]:
    if isinstance(target, ast.Tuple | ast.List):
        return [name for each in target.elts for name in _names_in(each)]
    return [syntax.last_name(target)]

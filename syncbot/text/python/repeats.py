"""Things given twice where both run, which is what a merge leaves when each side added the same thing."""

import ast
from collections.abc import Iterable, Iterator
from typing import Literal

from syncbot.text.python import syntax
from syncbot.text.python.summary import Repeat

_REDEFINE_ON_PURPOSE = frozenset({"overload", "setter", "getter", "deleter", "register"})
_MAKE_A_GROUP = frozenset({"add_argument_group", "add_mutually_exclusive_group"})


def in_block(body: list[ast.stmt], *, options_only: bool = False) -> Iterator[Repeat]:
    """Only statements of one block are compared: the branches of an `if` may each define a name."""
    yield from _options(body)
    if not options_only:
        yield from _definitions(body)


def in_dict(node: ast.Dict) -> Iterator[Repeat]:
    return _among("key", ((syntax.string(key), key.lineno) for key in node.keys if key))


def in_arguments(arguments: Iterable[ast.keyword | ast.arg]) -> Iterator[Repeat]:
    """A call's keywords or a function's parameters. A repeat parses, but does not compile."""
    return _among("argument", ((each.arg, each.lineno) for each in arguments))


def _among(kind: Literal["definition", "key", "argument"], names: Iterable[tuple[str | None, int]]) -> Iterator[Repeat]:
    seen: dict[str, int] = {}
    for name, line in names:
        if name in seen:
            yield Repeat(kind, name, line, seen[name])
        elif name is not None:
            seen[name] = line


def _definitions(body: list[ast.stmt]) -> Iterator[Repeat]:
    nodes = (node for node in body if isinstance(node, syntax.DefinitionNode))
    meant_once = (node for node in nodes if node.name != "_" and not syntax.decorators(node) & _REDEFINE_ON_PURPOSE)
    return _among("definition", ((node.name, node.lineno) for node in meant_once))


def _options(body: list[ast.stmt]) -> Iterator[Repeat]:
    seen: dict[str, dict[str, int]] = {}
    for node in body:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call(func=ast.Attribute() as callee)) if (
                callee.attr in _MAKE_A_GROUP
            ):
                seen[name] = seen.setdefault(syntax.last_name(callee.value), {})
            case ast.Assign(targets=[ast.Name(id=name)]):
                seen.pop(name, None)
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=parser), attr="add_argument")) as call):
                flags = seen.setdefault(parser, {})
                option = syntax.option(call)
                for flag in option.flags if option else ():
                    if flag in flags:
                        yield Repeat("option", flag, call.lineno, flags[flag])
                    flags.setdefault(flag, call.lineno)

"""The keywords that a call passes with `**`, where the fork spells the dict out."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from syncbot.text.python import syntax
from syncbot.text.python.scopes import Deferred
from syncbot.upgrade.fork_modules import ForkModule
from syncbot.upgrade.tracing import Expression, TracedFunction, Tracer


class PassedKeyword(NamedTuple):
    name: str
    line: int
    is_certain: bool = True
    """False for a key that is added later, often under a condition, and for a dict that is made in several ways."""


def passed_keywords(
    tracer: Tracer, mapping: Expression, seen: frozenset[ast.expr] = frozenset()
) -> Iterator[PassedKeyword]:
    """Only keys in the call's own file, so that each line is one of that file."""
    node, scope, module = mapping
    if node in seen or not isinstance(module, ForkModule):
        return

    def within(*sources: Expression) -> list[PassedKeyword]:
        found = (each for source in sources for each in passed_keywords(tracer, source, seen | {node}))
        return list(found)

    match node:
        case ast.Dict(keys=keys, values=values):
            for key, value in zip(keys, values, strict=True):
                if key is None:
                    yield from within(mapping.at(value))
                elif name := syntax.string(key):
                    yield PassedKeyword(name, key.lineno)
        case ast.Call(func=ast.Name(id="dict"), args=args, keywords=keywords):
            yield from (PassedKeyword(each.arg, each.lineno) for each in keywords if each.arg)
            yield from within(*map(mapping.at, [*args, *(each.value for each in keywords if not each.arg)]))
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            yield from within(mapping.at(left), mapping.at(right))
        case ast.Call(func=callee):
            function = tracer.value(mapping.at(callee))
            if isinstance(function, TracedFunction) and function.module is module:
                inside = module.function_scopes[function.node]
                yield from within(*(module.at(each, inside) for each in function.returned))
        case ast.Name() | ast.Attribute():
            bindings = module.bindings_of(node, scope)
            made = [
                module.at(each.node, each.scope) for each in bindings if isinstance(each, Deferred) and not each.steps
            ]
            edits = [each for each in module.key_edits if module.bindings_of(each.holder, each.scope) is bindings]
            found = [each._replace(is_certain=each.is_certain and len(made) == 1) for each in within(*made)]
            added = within(*(module.at(each.added, each.scope) for each in edits if each.added))
            removed = {each.removed for each in edits}
            found += (each._replace(is_certain=False) for each in added)
            yield from (each for each in found if each.name not in removed)

"""Python's scoping rules, as far as is needed to trace a name to what it was bound to."""

import ast
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from syncbot.text.python import syntax
from syncbot.text.python.summary import Binding, Class, Function, Reference

_LONGEST_ALIAS_CHAIN = 8


class Deferred(NamedTuple):
    """An expression that can only be traced once the whole file has been read."""

    node: ast.expr
    scope: "Scope"
    steps: tuple[str, ...] = ()


BoundValue = Binding | Deferred


@dataclass
class Scope:
    kind: Literal["module", "class", "function", "comprehension"]
    parent: "Scope | None" = None
    values: dict[str, list[BoundValue]] = field(default_factory=dict)
    elsewhere: dict[str, "Scope"] = field(default_factory=dict)
    """The scopes that own the names declared `global` or `nonlocal`."""

    def bind(self, name: str, value: BoundValue = None) -> None:
        self.elsewhere.get(name, self).values.setdefault(name, []).append(value)

    def owner(self, name: str) -> "Scope | None":
        """The scope in which a read of the name finds it. A class body is invisible from the scopes inside it."""
        scope: Scope | None = self
        while scope and (name not in scope.values or (scope.kind == "class" and scope is not self)):
            scope = scope.parent
        return scope

    def trace(self, node: ast.expr, depth: int = 0) -> Reference | None:
        """What an expression in this scope names, if its root is bound to one thing only."""
        root, steps = syntax.chain(node)
        if not isinstance(root, ast.Name) or (owner := self.owner(root.id)) is None:
            return None
        if owner.kind == "module":
            return Reference("", (root.id, *steps))
        value = settle(owner.values[root.id], depth)
        return value.then(*steps) if isinstance(value, Reference) else None


def settle(values: list[BoundValue], depth: int = 0) -> Binding:
    """The one thing that a name is bound to; None when its bindings differ or are unknown."""
    first = _traced(values[0], depth)
    if first is None or any(_traced(value, depth) != first for value in values[1:]):
        return None
    return first


def _traced(value: BoundValue, depth: int) -> Function | Class | Reference | None:
    if not isinstance(value, Deferred):
        return value
    if depth > _LONGEST_ALIAS_CHAIN:
        return None
    reference = value.scope.trace(value.node, depth + 1)
    return reference.then(*value.steps) if reference else None

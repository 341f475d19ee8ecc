"""Walks a file once, and notes what each scope binds. A subclass notes what else it wants on the way."""

import ast
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from syncbot.text.python import syntax
from syncbot.text.python.bindings import imports_of
from syncbot.text.python.scopes import BoundValue, Deferred, Scope
from syncbot.text.python.summary import CALL, Class, Reference


class ClassBody(NamedTuple):
    summary: Class
    """Still without bases and members, which can only be traced once the whole file has been read."""
    node: ast.ClassDef
    scope: Scope
    on_instances: dict[str, list[BoundValue]]
    """What its methods assign to attributes of `self`."""


class ScopeWalk:
    """`visit` calls the method that is named after a node's type, such as `on_classdef`."""

    def __init__(self) -> None:
        self.module = self.scope = Scope("module")
        self.star_imports: list[str] = []
        self.classes: list[ClassBody] = []
        self.current_class: ClassBody | None = None
        self.instance: tuple[str, ClassBody] | None = None
        """In a method: the name of `self`, and its class."""
        self._visitors: dict[type, Callable[[Any], None]] = {}

    def visit(self, node: ast.AST) -> None:
        kind = type(node)
        if kind not in self._visitors:
            self._visitors[kind] = getattr(self, f"on_{kind.__name__.lower()}", self.visit_children)
        self._visitors[kind](node)

    def visit_children(self, node: ast.AST) -> None:
        for child in syntax.children(node):
            self.visit(child)

    def visit_all(self, nodes: Iterable[ast.AST | None]) -> None:
        for node in nodes:
            if node is not None:
                self.visit(node)

    @contextmanager
    def _entering(self, kind: Literal["class", "function", "comprehension"]) -> Iterator[Scope]:
        outer = self.scope, self.current_class, self.instance
        self.scope = Scope(kind, self.scope)
        yield self.scope
        self.scope, self.current_class, self.instance = outer

    def on_constant(self, node: ast.Constant) -> None:
        """Nothing is below a constant, and they are too many to search."""

    def on_name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Store):
            self.scope.bind(node.id)

    def on_attribute(self, node: ast.Attribute) -> None:
        if isinstance(node.ctx, ast.Store):
            self.assign(node, None)
        else:
            self.visit(node.value)

    def on_assign(self, node: ast.Assign) -> None:
        self.visit(node.value)
        for target in node.targets:
            self.assign(target, Deferred(node.value, self.scope))

    def on_annassign(self, node: ast.AnnAssign) -> None:
        self.visit_all([node.annotation, node.value])
        self.assign(node.target, self._instance_of(node.annotation))

    def assign(self, target: ast.expr, value: BoundValue) -> None:
        if isinstance(target, ast.Name):
            self.scope.bind(target.id, value)
        elif isinstance(target, ast.Attribute):
            self.visit(target.value)
            if owner := self.class_of_self(target.value):
                owner.on_instances.setdefault(target.attr, []).append(value)
        else:
            self.visit(target)

    def class_of_self(self, node: ast.expr) -> ClassBody | None:
        """None unless the expression is the `self` of the method that is being read."""
        return (
            self.instance[1] if self.instance and isinstance(node, ast.Name) and node.id == self.instance[0] else None
        )

    def _instance_of(self, annotation: ast.expr | None) -> BoundValue:
        named = syntax.annotated_class(annotation)
        return Deferred(named, self.scope, (CALL,)) if named else None

    def on_namedexpr(self, node: ast.NamedExpr) -> None:
        self.visit(node.value)
        scope = self.scope
        while scope.kind == "comprehension" and scope.parent:
            scope = scope.parent
        scope.bind(node.target.id)

    def on_import(self, node: syntax.ImportNode) -> None:
        for each in imports_of(node):
            if each.is_star:
                self.star_imports.append(each.module)
            else:
                self.scope.bind(each.local_name, each.target)

    on_importfrom = on_import

    def on_excepthandler(self, node: ast.ExceptHandler | ast.MatchAs | ast.MatchStar) -> None:
        if node.name:
            self.scope.bind(node.name)
        self.visit_children(node)

    on_matchas = on_matchstar = on_typevar = on_paramspec = on_typevartuple = on_excepthandler

    def on_matchmapping(self, node: ast.MatchMapping) -> None:
        if node.rest:
            self.scope.bind(node.rest)
        self.visit_children(node)

    def on_global(self, node: ast.Global) -> None:
        self.scope.elsewhere.update(dict.fromkeys(node.names, self.module))

    def on_nonlocal(self, node: ast.Nonlocal) -> None:
        for name in node.names:
            if self.scope.parent and (owner := self.scope.parent.owner(name)):
                self.scope.elsewhere[name] = owner

    def on_listcomp(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> None:
        first, *others = node.generators
        self.visit(first.iter)
        with self._entering("comprehension"):
            self.visit_all([first.target, *first.ifs, *others])
            self.visit_all([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])

    on_setcomp = on_dictcomp = on_generatorexp = on_listcomp

    def on_lambda(self, node: ast.Lambda) -> None:
        self.visit(node.args)
        with self._entering("function") as scope:
            for parameter in syntax.parameters(node.args):
                scope.bind(parameter.arg)
            self.visit(node.body)

    def on_functiondef(self, node: syntax.FunctionNode) -> None:
        self.visit_all([*getattr(node, "type_params", ()), *node.decorator_list, node.args, node.returns])
        self.scope.bind(node.name, syntax.signature(node))
        values = {each.arg: self._instance_of(each.annotation) for each in syntax.parameters(node.args)}
        values |= dict.fromkeys(each.arg for each in (node.args.vararg, node.args.kwarg) if each)
        owner = self.current_class if self.scope.kind == "class" else None
        with self._entering("function") as scope:
            if owner and values and not syntax.decorators(node) & {"staticmethod", "classmethod"}:
                first = next(iter(values))
                self.instance = first, owner
                values[first] = Reference("", (owner.summary.name, CALL)) if owner.scope.parent is self.module else None
            for name, value in values.items():
                scope.bind(name, value)
            self.visit_body(node)

    on_asyncfunctiondef = on_functiondef

    def visit_body(self, node: syntax.FunctionNode) -> None:
        """It is called inside the function's scope."""
        self.visit_all(node.body)

    def on_classdef(self, node: ast.ClassDef) -> None:
        self.visit_all([*getattr(node, "type_params", ()), *node.decorator_list, *node.bases, *node.keywords])
        summary = Class(
            node.name, node.lineno, [], {}, _dataclass_fields(node), syntax.is_wrapped(node), bool(node.keywords)
        )
        summary.last_line = node.end_lineno or node.lineno
        self.scope.bind(node.name, summary)
        with self._entering("class") as scope:
            self.current_class = ClassBody(summary, node, scope, {})
            self.classes.append(self.current_class)
            self.visit_all(node.body)


def _dataclass_fields(node: ast.ClassDef) -> list[str] | None:
    if "dataclass" not in syntax.decorators(node):
        return None
    return [syntax.last_name(each.target) for each in node.body if isinstance(each, ast.AnnAssign)]

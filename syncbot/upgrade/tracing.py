"""Follows an expression through imports, classes and annotations to what it stands for in one release.

The fork's modules and the engine's are read alike, so a name can be followed from the one into the other.
"""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, TypeVar

from syncbot.text.python import syntax
from syncbot.text.python.parsing import parse_python
from syncbot.text.python.scope_walk import ClassBody
from syncbot.text.python.scopes import BoundValue, Deferred, Scope
from syncbot.text.python.summary import CALL, CallArguments, Class, Reference
from syncbot.upgrade.python_modules import PackageFiles, ParsedModule

T = TypeVar("T")

_PROPERTIES = {"property", "cached_property"}
_WRAPPERS = ("Annotated", "Required", "NotRequired", "Final", "ClassVar", "SkipValidation", "InitVar")


class Expression(NamedTuple):
    """One that is not followed any further, such as a literal."""

    node: ast.expr
    scope: Scope
    module: ParsedModule

    def at(self, node: ast.expr) -> "Expression":
        return Expression(node, self.scope, self.module)


@dataclass(frozen=True)
class TracedModule:
    dotted: str


@dataclass(frozen=True)
class TracedClass:
    module: ParsedModule
    node: ast.ClassDef
    body: ClassBody = field(compare=False)
    is_instance: bool = field(default=False, compare=False)

    @property
    def dotted(self) -> str:
        return f"{self.module.name}.{self.node.name}"

    @property
    def instance(self) -> "TracedClass":
        return replace(self, is_instance=True)


@dataclass(frozen=True)
class TracedFunction:
    module: ParsedModule
    node: syntax.FunctionNode
    scope: Scope = field(compare=False)
    is_bound: bool = False
    receiver: TracedClass | None = field(default=None, compare=False)
    """The class or object that it was looked up on."""

    @property
    def class_body(self) -> ClassBody | None:
        return next((each for each in self.module.classes if each.scope is self.scope), None)

    @property
    def returned(self) -> list[ast.expr]:
        """What its `return` statements give, but for None."""
        return self.module.returns.get(id(self.module.function_scopes[self.node]), [])


@dataclass(frozen=True)
class TracedPartial:
    callee: "Traced"
    given: CallArguments = field(compare=False)


@dataclass(frozen=True)
class TracedItems:
    """A container: what a loop over it gives, what an index gives, and each member of a tuple."""

    looped: "Traced"
    indexed: "Traced"
    members: tuple["Traced", ...] = ()


@dataclass(frozen=True)
class AbsentName:
    """The first step of a path that does not exist."""

    owner: TracedModule | TracedClass
    name: str
    is_certain: bool = True
    """False where the owner can make names as it runs."""

    @property
    def dotted(self) -> str:
        return f"{self.owner.dotted}.{self.name}"


Traced = TracedModule | TracedClass | TracedFunction | TracedPartial | TracedItems | AbsentName | Expression | None
"""None for something that exists, and of which no more is known."""


class ClassField(NamedTuple):
    annotation: Expression
    default: ast.expr | None


class Tracer:
    def __init__(
        self,
        files: PackageFiles,
        fork_module: Callable[[str], ParsedModule | None] = lambda _: None,
    ) -> None:
        self.files = files
        self.moved: dict[str, str] = {}
        """Where to go on when the fork imports a name that is gone, so that its uses are still checked."""
        self._fork_module = fork_module
        self._open: set[object] = set()
        self._ancestries: dict[TracedClass, list[TracedClass]] = {}

    def is_engines(self, dotted: str) -> bool:
        return dotted.partition(".")[0] == self.files.package

    def dotted(self, dotted: str) -> Traced:
        """What an import of a module, or of a name in one, gives. The answer for the rest of the path follows."""
        parts = dotted.split(".")
        for length in range(len(parts), 0, -1):
            start = ".".join(parts[:length])
            if start in self.files.paths or self._fork_module(start):
                found: Traced = TracedModule(start)
                for name in parts[length:]:
                    found = found if isinstance(found, AbsentName) else self.member(found, name)
                return found
        return None

    def named(self, name: str) -> Traced:
        """The engine's class or table of this name, wherever it is."""
        return next((self.dotted(f"{module}.{name}") for module in self.files.defining(name)), None)

    def value(self, expression: Expression) -> Traced:
        """An `AbsentName` only if it is the last step that fails."""
        node, scope, module = expression
        match node:
            case ast.Name(id=name):
                owner = scope.owner(name)
                return present(self._bound(name, owner, module) if owner else self._starred(module, name))
            case ast.Attribute(value=ast.Call(func=ast.Name(id="super")), attr=name):
                return self._inherited(expression, name)
            case ast.Attribute(value=inner, attr=name):
                return self.member(self.value(expression.at(inner)), name)
            case ast.Await(value=inner):
                return self.value(expression.at(inner))
            case ast.Call(func=callee, args=[ast.Constant(value=str(name))]) if _imports_a_module(callee):
                return present(self.dotted(self.moved.get(name, name)))
            case ast.Call(func=callee):
                return self._result(self.value(expression.at(callee)))
        return expression

    def member(self, owner: Traced, name: str) -> Traced:
        if name.startswith("__") and name not in ("__init__", "__call__", "__post_init__"):
            return None
        if isinstance(owner, TracedModule):
            return self._in_module(owner, name)
        return self._in_classes(owner, self.ancestry(owner), name) if isinstance(owner, TracedClass) else None

    def above(self, owner: TracedClass, name: str) -> Traced:
        """What a class would inherit under this name."""
        return self._in_classes(owner, self.ancestry(owner)[1:], name)

    def ancestry(self, start: TracedClass) -> list[TracedClass]:
        """The class and those above it that can be read, a shared base after all that derive from it."""
        if start not in self._ancestries:
            self._ancestries[start] = [start]
            named = (each.value if isinstance(each, ast.Subscript) else each for each in start.node.bases)
            bases = [
                self.value(Expression(each, start.body.scope.parent or start.body.scope, start.module))
                for each in named
            ]
            line = [
                each
                for base in (*bases, self._placed_before(start))
                if isinstance(base, TracedClass)
                for each in self.ancestry(base)
            ]
            self._ancestries[start] = [start, *reversed(dict.fromkeys(reversed(line)))]
        return self._ancestries[start]

    def _placed_before(self, mixin: TracedClass) -> Traced:
        """The class that a mixin is used with. Only the fork's code tells."""
        return None

    def fields(self, owner: TracedClass) -> dict[str, ClassField]:
        """The annotated names of its body and of those above it, as a dataclass or a model takes them."""
        return {
            each.target.id: ClassField(Expression(each.annotation, above.body.scope, above.module), each.value)
            for above in reversed(self.ancestry(owner))
            for name in above.body.scope.values
            if isinstance(each := above.module.declarations.get((id(above.body.scope), name)), ast.AnnAssign)
            if isinstance(each.target, ast.Name) and _is_a_field(each)
        }

    def alternatives(self, annotation: Expression) -> Iterator[Expression]:
        """The members of a union, without None, with aliases spelt out."""
        match annotation.node:
            case ast.BinOp(left=left, op=ast.BitOr(), right=right):
                parts = [left, right]
            case ast.Constant(value=str(text)):
                parts = [each.value for each in getattr(parse_python(text), "body", ()) if isinstance(each, ast.Expr)]
            case ast.Constant():
                parts = []
            case ast.Subscript(value=head, slice=inner) if syntax.last_name(head) in ("Union", "Optional", *_WRAPPERS):
                parts = items_of(inner)[: 1 if syntax.last_name(head) in _WRAPPERS else None]
            case ast.Name() | ast.Attribute() if isinstance(alias := self.value(annotation), Expression):
                yield from self._once(alias.node, lambda: list(self.alternatives(alias))) or ()
                return
            case _:
                yield annotation
                return
        for part in parts:
            yield from self.alternatives(annotation.at(part))

    def _once(self, key: object, compute: Callable[[], T]) -> T | None:
        """None for what is defined by itself."""
        if key in self._open:
            return None
        self._open.add(key)
        try:
            return compute()
        finally:
            self._open.remove(key)

    def _in_module(self, owner: TracedModule, name: str) -> Traced:
        module = self.files.parsed(owner.dotted) or self._fork_module(owner.dotted)
        if module is None or module.tree is None:
            return None
        is_open = "__getattr__" in module.module.values
        if name in module.module.values and (is_open or name not in module.only_for_types):
            found = present(self._bound(name, module.module, module))
            if found is not None or f"{owner.dotted}.{name}" not in self.files.paths:
                return found
        if f"{owner.dotted}.{name}" in self.files.paths:
            return TracedModule(f"{owner.dotted}.{name}")
        found = self._starred(module, name)
        if not isinstance(found, AbsentName):
            return found
        is_listed = is_open and (f'"{name}"' in module.text or f"'{name}'" in module.text)
        return None if is_listed or not module.is_engine else AbsentName(owner, name, not is_open)

    def _starred(self, module: ParsedModule, name: str) -> Traced:
        paths = [f"{module.imported(source)}.{name}" for source in module.star_imports]
        found = self._once((module.name, name), lambda: [self.dotted(path) for path in paths]) or []
        present = [each for each in found if not isinstance(each, AbsentName)]
        return next(filter(None, present), None) if present else AbsentName(TracedModule(module.name), name)

    def _in_classes(self, owner: TracedClass, line: list[TracedClass], name: str) -> Traced:
        """The first class that binds the name decides, unless only a later one says what it is."""
        holders = [each for each in line if name in each.body.scope.values or name in each.body.on_instances]
        for holder in holders:
            scope, module = holder.body.scope, holder.module
            found = present(self._bound(name, scope, module)) if name in scope.values else None
            if isinstance(found, TracedFunction) and found.scope is scope:
                decorators = syntax.decorators(found.node)
                if decorators & _PROPERTIES:
                    return self._result(found)
                is_bound = "classmethod" in decorators or (owner.is_instance and "staticmethod" not in decorators)
                return replace(found, is_bound=is_bound, receiver=owner)
            if found := found or self._first(holder.body.on_instances.get(name, []), module):
                return found
        engines = [each for each in line if each.module.is_engine]
        if holders or not engines:
            return None
        return AbsentName(engines[0], name, not any("__getattr__" in each.body.scope.values for each in line))

    def _inherited(self, expression: Expression, name: str) -> Traced:
        scope, module = expression.scope, expression.module
        body = next((each for each in module.classes if each.scope is scope.parent), None)
        if body is None:
            return None
        return self.above(TracedClass(module, body.node, body, is_instance=True), name)

    def _bound(self, name: str, scope: Scope, module: ParsedModule) -> Traced:
        key = id(scope), name
        return self._once(key, lambda: self._declared(key, scope, module) or self._first(scope.values[name], module))

    def _declared(self, key: tuple[int, str], scope: Scope, module: ParsedModule) -> Traced:
        if key in module.receivers:
            body, is_instance = module.receivers[key]
            return TracedClass(module, body.node, body, is_instance)
        if key in module.parameters:
            return self._instance(Expression(module.parameters[key], scope.parent or scope, module))
        node = module.declarations.get(key)
        if not isinstance(node, ast.AnnAssign):
            return TracedFunction(module, node, scope) if node else None
        annotation = Expression(node.annotation, scope, module)
        is_set = node.value is not None and scope.kind != "class"
        return self._instance(annotation) or (self.value(annotation.at(node.value)) if node.value and is_set else None)

    def _first(self, values: list[BoundValue], module: ParsedModule) -> Traced:
        """Of several bindings, the first that leads somewhere. The others are mostly fallbacks, such as None."""
        found = (present(self._once(id(each), partial(self._binding, each, module))) for each in values)
        known = [each for each in found if each is not None]
        return min(known, key=lambda each: isinstance(each, Expression), default=None)

    def _binding(self, bound: BoundValue, module: ParsedModule) -> Traced:
        if isinstance(bound, Class):
            return next(
                (TracedClass(module, each.node, each) for each in module.classes if each.summary is bound), None
            )
        if isinstance(bound, Reference) and bound.module:
            dotted = module.imported(bound.dotted)
            return self.dotted(dotted if module.is_engine else self.moved.get(dotted, dotted))
        if isinstance(bound, Deferred):
            expression = Expression(bound.node, bound.scope, module)
            if bound.steps in ((), (CALL,)):
                return self._instance(expression) if bound.steps else self.value(expression)
        return None

    def _result(self, callee: Traced) -> Traced:
        if isinstance(callee, TracedClass) and not callee.is_instance:
            return callee.instance
        if isinstance(callee, TracedFunction) and (returns := callee.node.returns):
            return self._instance(Expression(returns, callee.scope, callee.module))
        return None

    def _instance(self, annotation: Expression) -> Traced:
        """What an annotation that names one class promises."""
        match list(self.alternatives(annotation)):
            case [Expression(node=ast.Subscript(value=head, slice=inner)) as only]:
                if syntax.last_name(head).lower() == "type":
                    found = self._instance(only.at(inner))
                    return replace(found, is_instance=False) if isinstance(found, TracedClass) else None
                return self._instance(only.at(head))
            case [only] if isinstance(named := self.value(only), TracedClass):
                return named.instance
        return None


def items_of(node: ast.expr) -> list[ast.expr]:
    """What stands between the brackets of a subscript."""
    return list(node.elts) if isinstance(node, ast.Tuple) else [node]


def present(found: Traced) -> Traced:
    """What is absent is reported where it is named, and not again at each use."""
    return None if isinstance(found, AbsentName) else found


def _imports_a_module(callee: ast.expr) -> bool:
    return syntax.last_name(callee) in ("import_module", "importorskip")


def _is_a_field(node: ast.AnnAssign) -> bool:
    keywords = node.value.keywords if isinstance(node.value, ast.Call) else []
    is_derived = any(each.arg == "init" and ast.unparse(each.value) == "False" for each in keywords)
    return not is_derived and syntax.last_name(node.annotation) != "ClassVar"

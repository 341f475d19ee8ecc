"""Follows a value where no annotation names it: through containers, wrappers, results and the fork's own calls."""

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial

from syncbot.text.python import syntax
from syncbot.text.python.scopes import BoundValue, Deferred, Scope
from syncbot.text.python.summary import CALL
from syncbot.upgrade import containers
from syncbot.upgrade.call_forms import CallForm, call_forms, remote_target
from syncbot.upgrade.containers import is_known
from syncbot.upgrade.fork_code import ForkCode
from syncbot.upgrade.fork_modules import ForkModule
from syncbot.upgrade.python_modules import BindingStep, PackageFiles, ParsedModule
from syncbot.upgrade.tracing import (
    AbsentName,
    Expression,
    Traced,
    TracedClass,
    TracedFunction,
    TracedItems,
    TracedPartial,
    Tracer,
    items_of,
    present,
)

_DEEPEST = 60
"""Of the names that wait for each other's value. Python's own stack would end not much later."""
_RETURN_THEIR_ARGUMENT = ("copy", "deepcopy", "wait_for", "create_task", "ensure_future", "shield", "staticmethod")
_QUALIFIED_ALIKE = ("ray.get", "ray.put", "asyncio.run", "dataclasses.replace", "replace", "lru_cache", "cache")
_MAKE_A_WRAPPER = ("wraps", "lru_cache")
_BIND = ("classmethod", "MethodType")


class FlowTracer(Tracer):
    """Order and conditions are ignored: a name stands for the first of its values of which anything is known."""

    def __init__(self, files: PackageFiles, code: ForkCode, remote_calls: Mapping[str, str]) -> None:
        super().__init__(files, code.module)
        self._code, self._remote_calls = code, remote_calls
        self._inferred: dict[object, Traced] = {}

    def value(self, expression: Expression) -> Traced:
        module = expression.module
        match expression.node:
            case ast.Name() as name if isinstance(module, ForkModule) and name in module.narrowed:
                return self._instance(expression.at(module.narrowed[name])) or super().value(expression)
            case ast.NamedExpr(value=inner):
                return self._at(expression, inner)
            case ast.IfExp(body=one, orelse=other):
                return self._best(self._at(expression, each) for each in (one, other))
            case ast.BoolOp(values=values):
                return self._best(self._at(expression, each) for each in values)
            case ast.Subscript(value=holder, slice=index):
                return self._subscript(expression, holder, index) or expression
            case ast.Call() as call:
                return self._called(expression, call)
        return super().value(expression)

    def callee(self, expression: Expression) -> Traced:
        """For an object, its `__call__`. For a name that the fork adds to the engine, what it puts there."""
        found = self.value(expression)
        if isinstance(found, AbsentName) and isinstance(expression.node, ast.Attribute):
            return self._added(self._at(expression, expression.node.value), found.name) or found
        return self.member(found, "__call__") if isinstance(found, TracedClass) and found.is_instance else found

    def host_of(self, mixin: TracedClass) -> Traced:
        """The class that the engine mixes one of the fork's into, or a class that derives from it."""
        if mixin.module.is_engine:
            return None
        hosts = (host for glob, host in self._code.mixins.items() if fnmatchcase(mixin.node.name, glob))
        inherited = (self._once(each, partial(self.host_of, each)) for each, _ in self._subclasses(mixin))
        return next(map(self.dotted, hosts), None) or next(filter(None, inherited), None)

    def _placed_before(self, mixin: TracedClass) -> Traced:
        is_plain = not mixin.module.is_engine and not mixin.node.bases
        later = (each for _, bases in self._subclasses(mixin) for each in bases) if is_plain else ()
        engines = (each for each in later if isinstance(each, TracedClass) and each.module.is_engine)
        return self.host_of(mixin) or next(engines, None)

    def _subclasses(self, base: TracedClass) -> Iterator[tuple[TracedClass, list[Traced]]]:
        """Those of the fork, each with the bases that follow this one."""
        for module, body in self._code.classes_with_a_base(base.node.name):
            bases = [self.value(module.at(each, body.scope.parent or body.scope)) for each in body.node.bases]
            if base in bases:
                yield TracedClass(module, body.node, body), bases[bases.index(base) + 1 :]

    def _added(self, owner: Traced, name: str) -> Traced:
        """A monkeypatch often keeps the original in this way, as in `Worker._original = Worker.load`."""
        owners = self.ancestry(owner) if isinstance(owner, TracedClass) else [owner]
        for place, target in self._code.patches:
            if target.attr == name and self._at(place, target.value) in owners:
                found = self.value(place)
                is_method = isinstance(owner, TracedClass) and owner.is_instance
                return replace(found, is_bound=True) if is_method and isinstance(found, TracedFunction) else found
        return None

    def text(self, expression: Expression) -> str | None:
        """The string that it is, or that it was set to."""
        found = self.value(expression)
        return syntax.string(found.node) if isinstance(found, Expression) else None

    def _at(self, expression: Expression, node: ast.expr) -> Traced:
        return present(self.value(expression.at(node)))

    def _infer(self, key: object, compute: Callable[[], Traced]) -> Traced:
        """Once for each key, since the ways between a function's names are too many to walk."""
        if key not in self._inferred and ("inferring", key) not in self._open and len(self._open) < _DEEPEST:
            self._inferred[key] = self._once(("inferring", key), compute)
        return self._inferred.get(key)

    def _best(self, values: Iterable[Traced]) -> Traced:
        """What reaches the engine wins over a test's fake or a fallback."""
        found = [each for each in values if each is not None]
        return min(found, key=lambda each: (not is_known(each), self._is_only_the_forks(each)), default=None)

    def _is_only_the_forks(self, found: Traced) -> bool:
        return isinstance(found, TracedClass) and not any(each.module.is_engine for each in self.ancestry(found))

    # Containers

    def _subscript(self, expression: Expression, holder: ast.expr, index: ast.expr) -> Traced:
        if syntax.last_name(holder) == "modules" and (name := self.text(expression.at(index))):
            return self._module(name)
        found = self._at(expression, holder)
        if isinstance(found, TracedClass) and not found.is_instance:
            return found  # a generic class with its types
        if isinstance(index, ast.Slice):
            return containers.sequence_of(self._items(found).looped)
        return self._item(found, ast.unparse(index) if isinstance(index, ast.Constant | ast.UnaryOp) else "")

    def _item(self, holder: Traced, index: str) -> Traced:
        items = self._items(holder)
        if items.members and index.removeprefix("-").isdecimal():
            return items.members[int(index)] if -len(items.members) <= int(index) < len(items.members) else None
        return items.indexed

    def _items(self, holder: Traced) -> TracedItems:
        if isinstance(holder, TracedClass):
            iterator = self._special(holder, "__iter__") or self._special(holder, "__aiter__")
            looped = iterator.looped if isinstance(iterator, TracedItems) else None
            return TracedItems(looped, self._special(holder, "__getitem__"))
        if isinstance(literal := holder, Expression):
            holder = self._infer(literal.node, lambda: self._literal(literal))
        return holder if isinstance(holder, TracedItems) else TracedItems(None, None)

    def _literal(self, literal: Expression) -> Traced:
        def held(node: ast.expr, scope: Scope = literal.scope) -> Traced:
            found = present(self.value(Expression(node, scope, literal.module)))
            return self._infer(found.node, lambda: self._literal(found)) if isinstance(found, Expression) else found

        inside = literal.module.inner_scopes.get(literal.node, literal.scope)
        match literal.node:
            case ast.Tuple(elts=members) if not any(isinstance(each, ast.Starred) for each in members):
                return containers.tuple_of([held(each) for each in members])
            case ast.List(elts=members) | ast.Set(elts=members) | ast.Tuple(elts=members):
                return containers.sequence_of(self._best(map(held, members)))
            case ast.ListComp(elt=item) | ast.SetComp(elt=item) | ast.GeneratorExp(elt=item):
                return containers.sequence_of(held(item, inside))
            case ast.Dict(values=values):
                return containers.mapping_of(None, self._best(map(held, values)))
            case ast.DictComp(key=key, value=item):
                return containers.mapping_of(held(key, inside), held(item, inside))
        return None

    def _instance(self, annotation: Expression) -> Traced:
        return super()._instance(annotation) or self._infer(
            ("annotation", annotation.node), lambda: self._container(annotation)
        )

    def _container(self, annotation: Expression) -> Traced:
        match list(self.alternatives(annotation)):
            case [Expression(node=ast.Subscript(value=head, slice=inner)) as only] if parts := items_of(inner):
                is_variadic = isinstance(last := parts[-1], ast.Constant) and last.value is ...
                arguments = [self._instance(only.at(each)) for each in parts]
                return containers.annotated_as(syntax.last_name(head), arguments, is_variadic)
        return None

    # Calls

    def _called(self, expression: Expression, call: ast.Call) -> Traced:
        direct, *handed_on = call_forms(call)
        name, callee = syntax.last_name(call.func), self._at(expression, call.func)
        if callee is not None:
            return self._result(callee)
        if target := remote_target(call):
            return self._at(expression, target)
        if handed_on and name != "replace":
            return self._handed_on(expression, handed_on[0])
        if isinstance(call.func, ast.Attribute):
            holder = self._at(expression, call.func.value)
            if found := containers.result_of_method(self._items(holder), name):
                return found
        return self._from_the_library(expression, name, direct) if call.args else None

    def _handed_on(self, expression: Expression, form: CallForm) -> Traced:
        callee = self._at(expression, form.callee)
        if form.manner != "partial":
            return self._result(callee)
        given = syntax.arguments(ast.Call(form.callee, form.args, form.keywords))
        return TracedPartial(callee, given) if is_known(callee) else None

    def _from_the_library(self, expression: Expression, name: str, form: CallForm) -> Traced:
        """A callee that is neither the fork's nor the engine's is known by its name."""
        first, *others = (expression.at(each) for each in form.args)
        if name in ("import_module", "importorskip"):
            return self._module(self.text(first))
        if name == "getattr" and others:
            return present(self.member(present(self.value(first)), self.text(others[0]) or "__"))
        if name == "cast":
            return self._instance(first)
        if name in containers.BUILTINS:
            return containers.result_of_builtin(name, [self._items(self.value(each)) for each in (first, *others)])
        if name in ("enter_context", "enter_async_context"):
            return self._entered(self.value(first))
        if name in ("closing", "aclosing", "nullcontext"):
            return containers.sequence_of(present(self.value(first)))
        if name in _BIND and isinstance(found := self.value(first), TracedFunction):
            return replace(found, is_bound=True)
        if name == "type" and isinstance(found := self.value(first), TracedClass):
            return replace(found, is_instance=False)
        is_wrapper = name in _MAKE_A_WRAPPER and isinstance(form.callee, ast.Call)
        is_alike = ast.unparse(form.callee).removeprefix("functools.") in _QUALIFIED_ALIKE
        return present(self.value(first)) if is_wrapper or is_alike or name in _RETURN_THEIR_ARGUMENT else None

    def _module(self, name: str | None) -> Traced:
        return present(self.dotted(self.moved.get(name, name))) if name else None

    def _result(self, callee: Traced) -> Traced:
        if isinstance(callee, TracedPartial):
            return self._result(callee.callee)
        if isinstance(callee, TracedClass) and callee.is_instance:
            return self._special(callee, "__call__")
        if not isinstance(callee, TracedFunction):
            return super()._result(callee)
        if callee.receiver and _returns_its_receiver(callee):
            return callee.receiver.instance
        return super()._result(callee) or self._infer(callee.node, lambda: self._returned(callee))

    def _returned(self, function: TracedFunction) -> Traced:
        """The engine's returns must agree. Otherwise a new order of them would look like a change of class."""
        module, scope = function.module, function.module.function_scopes[function.node]
        yields = module.yields.get(id(scope))
        values = [present(self.value(Expression(each, scope, module))) for each in yields or function.returned]
        if module.is_engine and any(each != values[0] for each in values):
            return None
        return containers.sequence_of(self._best(values)) if yields else self._best(values)

    def _special(self, owner: TracedClass, method: str) -> Traced:
        found = self._in_classes(owner, self.ancestry(owner), method) if owner.is_instance else None
        return self._result(found) if isinstance(found, TracedFunction) else None

    def _entered(self, manager: Traced) -> Traced:
        """A generator under `contextmanager` gives what it yields."""
        if isinstance(manager, TracedClass):
            return self._special(manager, "__enter__") or self._special(manager, "__aenter__")
        return manager.looped if isinstance(manager, TracedItems) else None

    # Names

    def _binding(self, bound: BoundValue, module: ParsedModule) -> Traced:
        if not isinstance(bound, Deferred) or bound.steps == (CALL,):
            return super()._binding(bound, module)
        if not bound.steps and bound.scope.kind == "module":  # never cut short, since a class may derive from it
            return super()._binding(bound, module)
        return self._infer((bound.node, bound.steps), lambda: self._stepped(bound, module))

    def _stepped(self, bound: Deferred, module: ParsedModule) -> Traced:
        expression = Expression(bound.node, bound.scope, module)
        if bound.steps == (BindingStep.ANNOTATION,):
            return self._instance(expression)
        found = present(self.value(expression))
        for step in bound.steps:
            match step:
                case BindingStep.LOOP:
                    found = self._items(found).looped
                case BindingStep.ENTER:
                    found = self._entered(found)
                case BindingStep.APPEND:
                    found = containers.sequence_of(found)
                case BindingStep.STORE:
                    found = containers.mapping_of(None, found)
                case _:
                    found = self._item(found, step)
        return found

    def _declared(self, key: tuple[int, str], scope: Scope, module: ParsedModule) -> Traced:
        declared = super()._declared(key, scope, module)
        node = None if declared or module.is_engine else module.parameter_owners.get(key)
        if node is None or scope.parent is None:
            return declared
        function = TracedFunction(module, node, scope.parent)
        found = self._infer(key, lambda: self._best(self._arguments_for(function, key[1])))
        return found if is_known(found) else None

    def _arguments_for(self, function: TracedFunction, name: str) -> Iterator[Traced]:
        """What a parameter of the fork gets: from the engine, if it stands in for one of its, and from the fork."""
        given = function.node.args
        positional = [each.arg for each in (*given.posonlyargs, *given.args)]
        for owner, original in self._replaced_by(function):
            if positional[:1] == [name] and isinstance(owner, TracedClass) and not owner.is_instance:
                yield owner.instance
            elif isinstance(original, TracedFunction):
                annotations = {each.arg: each.annotation for each in syntax.parameters(original.node.args)}
                if annotation := annotations.get(name):
                    yield self._instance(Expression(annotation, original.scope, original.module))
        body = function.class_body
        names = [function.node.name, *([body.node.name] if body and function.node.name == "__init__" else ())]
        for place, form in (each for name in names for each in self._code.calls_of(name)):
            callee = self.value(place)
            if isinstance(callee, TracedClass):
                callee = self.member(callee.instance, "__init__")
            if isinstance(callee, TracedFunction) and callee.node is function.node:
                passed = dict(zip(positional[callee.is_bound :], form.args, strict=False))
                passed |= {each.arg: each.value for each in form.keywords if each.arg}
                yield self._at(place, passed[name]) if name in passed else None
        defaults = [*zip(reversed(positional), reversed(given.defaults), strict=False)]
        defaults += [(each.arg, it) for each, it in zip(given.kwonlyargs, given.kw_defaults, strict=True) if it]
        if default := dict(defaults).get(name):
            yield present(self.value(Expression(default, function.scope, function.module)))

    def _replaced_by(self, function: TracedFunction) -> Iterator[tuple[Traced, Traced]]:
        """What it overrides or is patched over, each with the class or module that it is put into."""
        if body := function.class_body:
            own = TracedClass(function.module, body.node, body, is_instance=True)
            yield own, self.above(own, function.node.name)
        for place, target in self._code.patches:
            if syntax.last_name(place.node) == function.node.name and self.value(place) == function:
                yield self._at(place, target.value), self._at(place, target)
        for route, host in self._remote_calls.items():  # The engine calls it as a method of that class.
            sent = (place.at(form.args[0]) for place, form in self._code.calls_of(route[1:]) if form.args)
            yield from ((self.dotted(host), None) for each in sent if self.value(each) == function)


def _returns_its_receiver(method: TracedFunction) -> bool:
    """As `-> Self`, `return self` and `return cls(...)` do, also for a subclass."""
    if (returns := method.node.returns) and (syntax.string(returns) or syntax.last_name(returns)) == "Self":
        return True
    shapes = {
        ast.unparse(each.func) + "()" if isinstance(each, ast.Call) else ast.unparse(each) for each in method.returned
    }
    return shapes in ({"self"}, {"cls()"})

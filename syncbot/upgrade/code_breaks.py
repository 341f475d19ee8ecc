"""Attributes, calls, overrides and monkeypatches in the fork's Python that fit the old release and not the new."""

import ast
from collections.abc import Iterable, Iterator, Mapping

from syncbot.text.python import syntax
from syncbot.text.python.scope_walk import ClassBody
from syncbot.text.python.summary import CallArguments
from syncbot.upgrade.call_forms import CallForm
from syncbot.upgrade.flows import FlowTracer
from syncbot.upgrade.fork_code import ForkCode
from syncbot.upgrade.fork_modules import AttributeSite, CallSite, ForkModule, QuotedPath
from syncbot.upgrade.passed_keywords import passed_keywords
from syncbot.upgrade.report import BreakKind, EngineBreak
from syncbot.upgrade.signatures import (
    Parameters,
    SignatureChange,
    changes_for_call,
    changes_for_stand_in,
    forwarded_to,
    parameters_of,
)
from syncbot.upgrade.star_breaks import star_breaks
from syncbot.upgrade.successors import Successors
from syncbot.upgrade.tracing import (
    AbsentName,
    Expression,
    Traced,
    TracedClass,
    TracedFunction,
    TracedModule,
    TracedPartial,
    Tracer,
)
from syncbot.upgrade.views import ReleaseView


class CodeBreaks:
    """`moved` has the successors of what the fork imports, so that the uses of a moved class are checked too."""

    def __init__(self, code: ForkCode, before: ReleaseView, after: ReleaseView, moved: Mapping[str, str]) -> None:
        self._code, self._title = code, after.title
        self._old, self._new = (FlowTracer(view.files, code, view.guide.remote_calls) for view in (before, after))
        self._new.moved |= moved
        self._successors = Successors(self._old, self._new)

    def __iter__(self) -> Iterator[EngineBreak]:
        yield from star_breaks(self._code, self._old, self._new, self._title)
        for module in self._code.modules:
            for path in module.quoted_paths:
                yield from self._patch(module, path)
            for attribute in module.attributes:
                yield from self._attribute(module, attribute)
            for call in module.calls:
                yield from self._call(module, call)
            for body in module.classes:
                yield from self._subclass(module, body)

    def _attribute(self, module: ForkModule, site: AttributeSite) -> Iterator[EngineBreak]:
        node, expression = site.node, module.at(site.node, site.scope)
        old, new = self._old.value(expression), self._new.value(expression)
        if isinstance(new, AbsentName) and not isinstance(old, AbsentName):
            owners = [tracer.value(expression.at(node.value)) for tracer in (self._old, self._new)]
            if (
                old is None
                and not isinstance(owners[0], TracedModule)
                and not _has_an_engine_base(self._old, owners[0])
            ):
                return
            is_guarded = site.is_guarded or node.attr in module.probed
            effect = ", so setting it has no effect" if site.is_set else ""
            yield EngineBreak(
                kind="attribute",
                severity="error" if new.is_certain and not is_guarded else "warning",
                path=module.path,
                line=node.end_lineno or node.lineno,
                subject=new.dotted,
                message=f"`{_short(new.owner)}` has no `{node.attr}` in {self._title}{effect}",
                successor=self._successor(owners[0], owners[1], node.attr),
                guarded=is_guarded,
            )
        elif site.is_set and site.value and _is_engines(old):
            own = self._old.value(expression.at(site.value))
            yield from self._stand_in(module, node.lineno, old, new, own)

    def _successor(self, old: Traced, new: Traced, name: str) -> str | None:
        if isinstance(old, TracedClass) and isinstance(new, TracedClass):
            found = self._successors.member(old, new, name)
        else:
            found = self._successors.of(f"{old.dotted}.{name}") if isinstance(old, TracedModule) else None
        return found.dotted if found else None

    def _patch(self, module: ForkModule, site: QuotedPath) -> Iterable[EngineBreak]:
        old, new = self._old.dotted(site.dotted), self._new.dotted(site.dotted)
        if not site.replacement or not _is_engines(old):
            return ()
        return self._stand_in(module, site.line, old, new, self._old.value(module.at(site.replacement, site.scope)))

    def _call(self, module: ForkModule, site: CallSite) -> Iterator[EngineBreak]:
        form, callee = site.form, module.at(site.form.callee, site.scope)
        (old, earlier), (new, _) = (_without_partials(tracer.callee(callee)) for tracer in (self._old, self._new))
        was, now = parameters_of(self._old, old), parameters_of(self._new, new)
        if was and now and (was != now or now.takes_kwargs):
            unpacked = (each.value for each in form.keywords if each.arg is None)
            keys = {it.name: it for each in unpacked for it in passed_keywords(self._old, callee.at(each))}
            given = syntax.arguments(ast.Call(form.callee, form.args, form.keywords))
            lines = given.keywords | {name: each.line for name, each in keys.items()}
            whole = _joined(earlier, CallArguments(given.positional, lines, given.unpacks))
            was = _as_the_call_expects(was, now, form, is_awaited=form.callee in module.awaited)
            at_the_partial = list(changes_for_call(was, _still_open(now, was), earlier))
            changes = changes_for_call(was, _still_open(now, was) if form.manner == "partial" else now, whole)
            for change in (*changes, *self._refused_further_on(old, new, lines.keys() - set(now.keywords))):
                if change not in at_the_partial:
                    is_passed = change.subject not in keys or keys[change.subject].is_certain
                    change = change._replace(is_certain=change.is_certain and is_passed and not site.is_guarded)
                    found = self._changed("call", module, lines.get(change.subject, site.line), new, change)
                    found.guarded = site.is_guarded
                    yield found
        elif (
            was
            and isinstance(name := form.callee, ast.Attribute)
            and _is_property(self._new, callee.at(name.value), name.attr)
        ):
            yield self._changed("call", module, site.line, old, SignatureChange("", "is a property"))

    def _refused_further_on(self, old: Traced, new: Traced, keywords: set[str]) -> Iterator[SignatureChange]:
        """Of the keywords that a callee only hands on. One that its module names may be taken out before."""
        taker = forwarded_to(self._new, new)
        was, now = parameters_of(self._old, forwarded_to(self._old, old)), parameters_of(self._new, taker)
        if was and now and not now.takes_kwargs and isinstance(new, TracedClass | TracedFunction):
            for name in sorted(keywords & set(was.keywords) - set(now.keywords)):
                problem = f"hands `{name}` on to `{_short(taker)}`, which takes no such keyword"
                yield SignatureChange(name, problem, is_certain=f'"{name}"' not in new.module.text)

    def _subclass(self, module: ForkModule, body: ClassBody) -> Iterator[EngineBreak]:
        own = TracedClass(module, body.node, body, is_instance=True)
        if not all(_has_an_engine_base(it, own) for it in (self._old, self._new)):
            return
        for node in (each for each in body.node.body if isinstance(each, syntax.FunctionNode)):
            old, new = self._old.above(own, node.name), self._new.above(own, node.name)
            if isinstance(new, AbsentName) and not isinstance(old, AbsentName) and node.name != "__init__":
                message = f"`{_short(new.owner)}` has no `{node.name}` in {self._title}, so nothing calls this override"
                found = self._changed("override", module, node.lineno, new, SignatureChange("", ""))
                found.message, found.successor = message, self._successor_above(own, node.name)
                yield found
            elif isinstance(old, AbsentName) and isinstance(new, TracedFunction) and not _is_abstract(new.node):
                is_mixed_in = self._new.host_of(own) is not None
                problem = "is new, and the fork's method of this name " + (
                    "clashes with it" if is_mixed_in else "hides it"
                )
                change = SignatureChange("", problem, is_certain=is_mixed_in)
                yield self._changed("override", module, node.lineno, new, change)
            elif _is_engines(old) and node.name != "__init__":
                is_bound = "staticmethod" not in syntax.decorators(node)
                yield from self._stand_in(
                    module, node.lineno, old, new, TracedFunction(module, node, body.scope, is_bound)
                )
        was_abstract = _abstract(self._old, own)
        for name, method in _abstract(self._new, own).items():
            if name not in was_abstract and body.node.bases and self._new.host_of(own) is None:
                change = SignatureChange(
                    "", f"is abstract, and `{body.node.name}` does not define it", is_certain=not was_abstract
                )
                yield self._changed("override", module, body.node.lineno, method, change)

    def _successor_above(self, own: TracedClass, name: str) -> str | None:
        old, new = (next(each for each in it.ancestry(own) if each.module.is_engine) for it in (self._old, self._new))
        return self._successor(old, new, name)

    def _stand_in(self, module: ForkModule, line: int, old: Traced, new: Traced, own: Traced) -> Iterable[EngineBreak]:
        was, now, mine = parameters_of(self._old, old), parameters_of(self._new, new), parameters_of(self._old, own)
        changes = changes_for_stand_in(was, now, mine) if was and now and mine else ()
        return [self._changed("override", module, line, new, change) for change in changes]

    def _changed(
        self, kind: BreakKind, module: ForkModule, line: int, callee: Traced, change: SignatureChange
    ) -> EngineBreak:
        return EngineBreak(
            kind=kind,
            severity="error" if change.is_certain else "warning",
            path=module.path,
            line=line,
            subject=_dotted(callee) + (f"({change.subject})" if change.subject else ""),
            message=f"in {self._title}, `{_short(callee)}` {change.problem}",
            successor=change.successor,
        )


def _without_partials(callee: Traced) -> tuple[Traced, CallArguments]:
    """What is called in the end, and the arguments that it has been given already."""
    given = CallArguments(0, {}, False)
    while isinstance(callee, TracedPartial):
        given = _joined(callee.given, given)
        callee = callee.callee
    return callee, given


def _joined(first: CallArguments, then: CallArguments) -> CallArguments:
    return CallArguments(
        first.positional + then.positional, first.keywords | then.keywords, first.unpacks or then.unpacks
    )


def _as_the_call_expects(old: Parameters, new: Parameters, form: CallForm, *, is_awaited: bool) -> Parameters:
    """The old parameters, but the new ones where the call shows that it fits those, as after a repair."""
    if form.manner == "remote" or (is_awaited and new.is_async):
        old = old._replace(is_async=new.is_async)
    if form.args and tuple(map(syntax.last_name, form.args)) == new.positional[: len(form.args)]:
        old = old._replace(positional=new.positional)
    if any(isinstance(each, ast.Starred) for each in form.args) and any(not each.arg for each in form.keywords):
        old = old._replace(required=new.required)  # A wrapper hands on whatever the engine gives it.
    return old


def _still_open(new: Parameters, old: Parameters) -> Parameters:
    """As a partial call meets them: it need not give every argument, and awaits nothing."""
    return new._replace(required=(), is_async=old.is_async)


def _abstract(tracer: Tracer, own: TracedClass) -> dict[str, TracedFunction]:
    """The engine's abstract methods that the class is left with."""
    found: dict[str, TracedFunction] = {}
    for above in reversed(tracer.ancestry(own)):
        for name in above.body.scope.values:
            node = above.module.declarations.get((id(above.body.scope), name))
            if above.module.is_engine and isinstance(node, syntax.FunctionNode) and _is_abstract(node):
                found[name] = TracedFunction(above.module, node, above.body.scope)
            else:
                found.pop(name, None)
    return found


def _is_abstract(node: syntax.FunctionNode) -> bool:
    return "abstractmethod" in syntax.decorators(node)


def _is_property(tracer: Tracer, holder: Expression, name: str) -> bool:
    owner = tracer.value(holder)
    line = tracer.ancestry(owner) if isinstance(owner, TracedClass) else []
    node = next(filter(None, (each.module.declarations.get((id(each.body.scope), name)) for each in line)), None)
    return isinstance(node, syntax.FunctionNode) and "property" in syntax.decorators(node)


def _has_an_engine_base(tracer: Tracer, found: Traced) -> bool:
    """Or is a class of the engine itself."""
    return isinstance(found, TracedClass) and any(each.module.is_engine for each in tracer.ancestry(found))


def _is_engines(found: Traced) -> bool:
    return isinstance(found, TracedFunction | TracedClass) and found.module.is_engine


def _dotted(found: Traced) -> str:
    if isinstance(found, TracedFunction):
        owners = [found.class_body.node.name] if found.class_body else []
        return ".".join([found.module.name, *owners, found.node.name])
    return found.dotted if isinstance(found, TracedModule | TracedClass | AbsentName) else ""


def _short(found: Traced) -> str:
    """Without the module of a class or function."""
    module = f"{found.module.name}." if isinstance(found, TracedFunction | TracedClass) else ""
    return _dotted(found).removeprefix(module)

"""How a change of signature bears on one call, or on one function that stands in for the engine's."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from syncbot.text.python import syntax
from syncbot.text.python.summary import CallArguments
from syncbot.upgrade.successors import are_opposites, name_parts
from syncbot.upgrade.tracing import Expression, Traced, TracedClass, TracedFunction, Tracer


class Parameters(NamedTuple):
    """Without the `self` or `cls` that is already bound."""

    positional: tuple[str, ...]
    keywords: tuple[str, ...]
    required: tuple[str, ...]
    takes_args: bool = False
    takes_kwargs: bool = False
    is_async: bool = False


class SignatureChange(NamedTuple):
    subject: str
    problem: str
    successor: str | None = None
    is_certain: bool = True


def parameters_of(tracer: Tracer, callee: Traced) -> Parameters | None:
    """Of a function, or of the constructor of a class of the engine."""
    if isinstance(callee, TracedFunction):
        return _of_function(callee.node, callee.is_bound)
    if isinstance(callee, Expression) and isinstance(written := callee.node, ast.Lambda):
        return _of_function(ast.FunctionDef("lambda", written.args, [], [], lineno=written.lineno), is_bound=False)
    if not isinstance(callee, TracedClass) or callee.is_instance:
        return None
    for above in tracer.ancestry(callee):
        if isinstance(init := above.module.declarations.get((id(above.body.scope), "__init__")), ast.FunctionDef):
            return _of_function(init, is_bound=True)
        if above.node.decorator_list and "dataclass" in syntax.decorators(above.node):
            break
    fields = tracer.fields(callee)
    unset = (name for name, field in fields.items() if field.default is None and not name.startswith("_"))
    required = tuple(name for name in unset if "NotRequired[" not in ast.unparse(fields[name].annotation.node))
    is_total = not any(each.arg == "total" for each in callee.node.keywords)
    return Parameters(tuple(fields), tuple(fields), required if is_total else ()) if fields else None


def _of_function(node: syntax.FunctionNode, is_bound: bool) -> Parameters | None:
    if (found := syntax.signature(node)) is None:
        return None
    bound = found.positional[:is_bound]
    keywords, required = (
        tuple(name for name in names if name not in bound) for names in (found.keywords, found.required)
    )
    is_async = isinstance(node, ast.AsyncFunctionDef)
    return Parameters(found.positional[is_bound:], keywords, required, found.takes_args, found.takes_kwargs, is_async)


def forwarded_to(tracer: Tracer, callee: Traced) -> Traced:
    """The one callee to which a function or constructor hands its `**` keywords, as `LLM` does to `EngineArgs`."""
    function = tracer.member(callee.instance, "__init__") if isinstance(callee, TracedClass) else callee
    if not isinstance(function, TracedFunction) or (rest := function.node.args.kwarg) is None:
        return None
    calls = (each for each in ast.walk(function.node) if isinstance(each, ast.Call))
    taking = [each for each in calls if any(not it.arg and ast.unparse(it.value) == rest.arg for it in each.keywords)]
    inside = function.module.function_scopes[function.node]
    return tracer.value(Expression(taking[0].func, inside, function.module)) if len(taking) == 1 else None


def changes_for_call(old: Parameters, new: Parameters, given: CallArguments) -> Iterator[SignatureChange]:
    renamed = _renamed(old, new)
    for keyword in given.keywords:
        if keyword not in new.keywords and (keyword in old.keywords or (old.takes_kwargs and not new.takes_kwargs)):
            rest = ", and puts it among its `**` keywords" if new.takes_kwargs else ""
            yield SignatureChange(keyword, f"takes no keyword `{keyword}`{rest}", renamed.get(keyword), not rest)
    if (
        not new.takes_args
        and len(new.positional) < given.positional
        and (old.takes_args or given.positional <= len(old.positional))
    ):
        yield SignatureChange("", f"takes {len(new.positional)} positional arguments, not {given.positional}")
        return
    for index, (was, now) in enumerate(zip(old.positional[: given.positional], new.positional, strict=False), 1):
        if was != now and (was in new.keywords or now in old.keywords):
            yield SignatureChange(was, f"takes `{now}` as argument {index}, where it took `{was}`")
            return
    passed = {*new.positional[: given.positional], *given.keywords, *map(renamed.get, given.keywords)}
    was_passed = {*old.positional[: given.positional], *given.keywords}
    for name in new.required:
        if name not in passed and (name not in old.required or name in was_passed):
            yield SignatureChange(name, f"needs the argument `{name}`", is_certain=not given.unpacks)
    yield from _change_of_kind(old, new)


def changes_for_stand_in(old: Parameters, new: Parameters, own: Parameters) -> Iterator[SignatureChange]:
    """The engine calls an override or a replacement as it would call its own."""
    earlier_names = {now: was for was, now in _renamed(old, new).items()}
    for name in new.keywords:
        if name not in old.keywords and name not in own.keywords:
            is_taken = own.takes_kwargs or (own.takes_args and name in new.required and name in new.positional)
            if not is_taken:
                is_certain = name in new.required and name not in earlier_names
                problem = f"has the parameter `{name}`, which the fork's lacks"
                yield SignatureChange(name, problem, name if name in earlier_names else None, is_certain)
    for name in own.required:
        if name in old.keywords and name not in new.keywords and name not in earlier_names.values():
            yield SignatureChange(name, f"has no parameter `{name}`, which the fork's needs")
    shared = [name for name in old.positional if name in new.positional and name in own.positional]
    if shared != [name for name in new.positional if name in shared]:
        yield SignatureChange("", "takes its parameters in another order than the fork's")
    yield from _change_of_kind(old, new)


def _change_of_kind(old: Parameters, new: Parameters) -> Iterator[SignatureChange]:
    if old.is_async != new.is_async:
        yield SignatureChange("async", "is a coroutine" if new.is_async else "is no coroutine")


def _renamed(old: Parameters, new: Parameters) -> dict[str, str]:
    """A parameter that is gone, and the new one in its place whose name has a word of it."""
    pairs = zip(old.keywords, new.keywords, strict=False)
    return {
        was: now
        for was, now in pairs
        if was not in new.keywords and now not in old.keywords and name_parts(was) & name_parts(now)
        if not are_opposites(was, now)
    }

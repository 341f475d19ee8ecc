"""Keys that the fork sends to a route or reads from its reply, and that the route has lost or now demands.

Nothing ties a dict to its request for certain. It is taken for a part of one if it stands in a function that names
the route and most of its keys are that part's, or elsewhere in the file if it has several keys and all of them are.
"""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from syncbot.audit.checks.engine_routes import requests_in
from syncbot.audit.engine.context import EngineContext
from syncbot.audit.engine.entries import MappingEntry
from syncbot.audit.engine.mappings import scopes
from syncbot.audit.python.project import is_test
from syncbot.engine.patches import ROUTE_DEFINITION
from syncbot.text.python import syntax
from syncbot.text.python.outline import split_off_functions
from syncbot.text.python.summary import CallArguments
from syncbot.text.source import SourceFile
from syncbot.upgrade.endpoints import BodyPart
from syncbot.upgrade.report import BreakKind, EngineBreak
from syncbot.upgrade.setting_successors import renamed
from syncbot.upgrade.signatures import changes_for_call, parameters_of
from syncbot.upgrade.successors import Successors
from syncbot.upgrade.tracing import AbsentName, TracedClass
from syncbot.upgrade.views import ReleaseView

_TELLING_KEYS = 3


class _SentKeys(NamedTuple):
    lines: dict[str, int]
    is_beside_the_route: bool


class RequestBreaks:
    def __init__(self, engine: EngineContext, before: ReleaseView, after: ReleaseView) -> None:
        self._engine, self._before, self._after = engine, before, after

    def __iter__(self) -> Iterator[EngineBreak]:
        kept = self._before.endpoints.handlers.keys() & self._after.endpoints.handlers.keys()
        for file in self._engine.context.files("python"):
            if not any(route.lstrip("/") in file.text for route in kept) or file.syntax is None:
                continue
            lines: dict[str, list[int]] = {}
            for request in (each for each in requests_in(self._engine, file) if each.path in kept):
                lines.setdefault(request.path, []).append(file.line_at(request.start))
            for route in sorted(lines.keys() - set(ROUTE_DEFINITION.findall(file.text))):
                yield from self._sent(file, file.syntax, route, lines[route])
                yield from () if is_test(file.path) else self._read(file, file.syntax, route)
            yield from self._remote_calls(file, file.syntax)

    def _sent(self, file: SourceFile, tree: ast.Module, route: str, lines: list[int]) -> Iterator[EngineBreak]:
        old, new = (view.endpoints.request_parts(route) for view in (self._before, self._after))
        if old == new or not new:
            return
        for keys in _dicts(file, tree, lines):
            fits = _best_fits(keys, old)
            pairs = [(was, now) for was in fits if (now := _counterpart(was, new))]
            for key, line in keys.lines.items():
                losers = [(was, now) for was, now in pairs if key in was.fields and key not in now.fields]
                if losers:
                    was, now = losers[0]
                    under = f" under `{now.key}`" if now.key else ""
                    which = f" (`{now.class_name}`)" if len(losers) < len(pairs) else ""
                    message = f"`{route}` takes no `{key}`{under}{which} in {self._after.title}"
                    is_certain = keys.is_beside_the_route and not which and not is_test(file.path)
                    successor = renamed(key, was.fields, now.fields) or self._elsewhere(key)
                    yield _break("request-field", file, line, key, message, is_certain, successor)
            demands = [
                now.required - was.required - keys.lines.keys()
                for was, now in pairs
                if was.required <= keys.lines.keys()
            ]
            for key in sorted(demands[0].intersection(*demands)) if demands and keys.is_beside_the_route else ():
                message = f"`{route}` needs `{key}` in {self._after.title}"
                yield _break("request-field", file, min(keys.lines.values()), key, message, is_certain=False)

    def _elsewhere(self, key: str) -> str | None:
        """Another of the requests with parts that the guide names, if it has gained the key."""
        found = set()
        for other in self._before.endpoints.handlers.keys() & self._after.endpoints.handlers.keys():
            handlers = self._after.endpoints.handlers[other]
            if any(name in ast.unparse(each.node) for each in handlers for name in self._after.guide.request_parts):
                old, new = (
                    {each.key for each in view.endpoints.request_parts(other) if key in each.fields}
                    for view in (self._before, self._after)
                )
                found |= {f"{part}.{key} of {other}".lstrip(".") for part in new - old}
        return found.pop() if len(found) == 1 else None

    def _read(self, file: SourceFile, tree: ast.Module, route: str) -> Iterator[EngineBreak]:
        old, new = (view.endpoints.reply_parts(route) for view in (self._before, self._after))
        was, now = ({field for part in parts for field in part.fields} for parts in (old, new))
        for node in ast.walk(tree) if now and was - now else ():
            match node:
                case (
                    ast.Subscript(slice=ast.Constant(value=str(key)), ctx=ast.Load())
                    | ast.Call(func=ast.Attribute(attr="get"), args=[ast.Constant(value=str(key)), *_])
                ) if key in was - now:
                    homes = {part.key for part in old if key in part.fields}
                    if homes.isdisjoint(part.key for part in new) and homes <= now:
                        continue  # What stands under that key is no longer declared, so it may be the same.
                    beside = ({it for part in parts if part.key in homes for it in part.fields} for parts in (old, new))
                    message = f"a reply from `{route}` has no `{key}` in {self._after.title}"
                    yield _break("reply-field", file, node.lineno, key, message, False, renamed(key, *beside))

    def _remote_calls(self, file: SourceFile, tree: ast.Module) -> Iterator[EngineBreak]:
        """A method that is named in a request, or in a call of the route's own name."""
        for route, dotted in self._before.guide.remote_calls.items():
            old, new = (
                (view.tracer.dotted(dotted) for view in (self._before, self._after))
                if route[1:] in file.text
                else (None, None)
            )
            if not isinstance(old, TracedClass) or not isinstance(new, TracedClass):
                continue
            for name, given, line in _named_methods(tree, route[1:]):
                was, now = self._before.tracer.member(old.instance, name), self._after.tracer.member(new.instance, name)
                subject = f"{dotted}.{name}"
                if isinstance(now, AbsentName) and not isinstance(was, AbsentName):
                    found = Successors(self._before.tracer, self._after.tracer).member(old, new, name)
                    message = f"`{new.node.name}` has no `{name}` in {self._after.title}"
                    yield _break("call", file, line, subject, message, True, found.dotted if found else None)
                first, second = parameters_of(self._before.tracer, was), parameters_of(self._after.tracer, now)
                for change in changes_for_call(first, second, given) if first and second else ():
                    message = f"in {self._after.title}, `{new.node.name}.{name}` {change.problem}"
                    # What it took under `**kwargs` may have been refused further on.
                    is_certain = change.is_certain and not (first and first.takes_kwargs)
                    yield _break(
                        "call", file, line, f"{subject}({change.subject})", message, is_certain, change.successor
                    )


def _dicts(file: SourceFile, tree: ast.Module, route_lines: list[int]) -> Iterator[_SentKeys]:
    """Each dict that is written out, with the keys that are added to it later. And each query in an address."""
    functions = [range(each.lineno, (each.end_lineno or 0) + 1) for each in split_off_functions(tree)[1]]

    def function_at(line: int) -> range | None:
        return next((each for each in functions if line in each), None)

    beside = set(map(function_at, route_lines))
    for scope in scopes(file):
        held = [holder.written for holder in scope.holders.values()]
        literals: list[list[MappingEntry]] = [
            each for each in scope.literals if not any(_is_within(each, it) for it in held)
        ]
        for entries in filter(None, (*held, *literals)):
            yield _SentKeys({each.key: each.line for each in entries}, function_at(entries[0].line) in beside)
    for line in route_lines:
        yield _SentKeys(dict.fromkeys(re.findall(r"[?&](\w+)=", file.lines[line - 1]), line), True)


def _is_within(literal: list[MappingEntry], held: list[MappingEntry]) -> bool:
    return {(each.key, each.line) for each in literal} <= {(each.key, each.line) for each in held}


def _best_fits(keys: _SentKeys, parts: list[BodyPart]) -> list[BodyPart]:
    shared = {part: len(part.fields & keys.lines.keys()) for part in parts}
    most = max(shared.values(), default=0)
    is_enough = most > len(keys.lines) / 2 if keys.is_beside_the_route else most == len(keys.lines) >= _TELLING_KEYS
    fits = [part for part in shared if shared[part] == most] if is_enough else []
    return [part for part in fits if part.required <= keys.lines.keys()] or fits


def _counterpart(part: BodyPart, parts: list[BodyPart]) -> BodyPart | None:
    """The part of the same class under the same key, or else all that may stand under that key."""
    under = [each for each in parts if each.key == part.key]
    same = next((each for each in under if each.class_name == part.class_name), None)
    if same or not under:
        return same
    return BodyPart(part.key, under[0].class_name, frozenset().union(*(each.fields for each in under)))


def _named_methods(tree: ast.Module, caller: str) -> Iterator[tuple[str, CallArguments, int]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Dict):
            given = dict(zip(map(syntax.string, node.keys), node.values, strict=True))
        elif isinstance(node, ast.Call) and syntax.last_name(node.func) == caller:
            given = dict(zip(["method"], node.args, strict=False)) | {each.arg: each.value for each in node.keywords}
        else:
            continue
        if name := syntax.string(given.get("method")):
            keywords, positional = given.get("kwargs", ast.Dict([], [])), given.get("args", ast.List([]))
            names = [syntax.string(each) for each in getattr(keywords, "keys", [None])]
            if isinstance(keywords, ast.Call) and syntax.last_name(keywords.func) == "dict" and not keywords.args:
                names = [each.arg for each in keywords.keywords]
            is_partial = None in names or not hasattr(positional, "elts")
            count = len(getattr(positional, "elts", ()))
            yield (
                name,
                CallArguments(count, dict.fromkeys(filter(None, names), node.lineno), is_partial),
                given["method"].lineno,
            )


def _break(
    kind: BreakKind,
    file: SourceFile,
    line: int,
    subject: str,
    message: str,
    is_certain: bool,
    successor: str | None = None,
) -> EngineBreak:
    return EngineBreak(
        kind=kind,
        severity="error" if is_certain else "warning",
        path=file.path,
        line=line,
        subject=subject,
        message=message,
        successor=successor,
    )

"""The engine's HTTP routes as its source defines them, with the fields that each takes and gives."""

import ast
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from syncbot.text.python import syntax
from syncbot.upgrade.guide import SourceGuide
from syncbot.upgrade.tracing import Expression, TracedClass, TracedFunction, Tracer, items_of

_VERBS = ("get", "post", "put", "delete", "patch", "route", "api_route", "websocket")
_REGISTERS = re.compile(r"add_(?:get|post|put|delete|\w*route)|Mount|Route")
_MAY_DEFINE = re.compile(rf"""(?:\.(?:{"|".join(_VERBS)})|{_REGISTERS.pattern})\(\s*["']/""")
_DEEPEST_PART = 6
_NO_MODELS = ("Literal", "dict", "Mapping", "type")


class BodyPart(NamedTuple):
    """One mapping of a request or reply: the whole of it, or what stands under a key."""

    key: str
    """Empty for the whole."""
    class_name: str
    fields: frozenset[str]
    required: frozenset[str] = frozenset()


class Endpoints:
    def __init__(self, tracer: Tracer, guide: SourceGuide) -> None:
        self._tracer, self._guide = tracer, guide

    @cached_property
    def handlers(self) -> dict[str, list[TracedFunction]]:
        """By route, whether or not the server mounts it."""
        files = self._tracer.files
        found: dict[str, list[TracedFunction]] = {}
        for name in sorted({*files.having('"/'), *files.having("'/")}):
            is_served = not any(fnmatchcase(name, glob) for glob in self._guide.unserved_modules)
            module = files.parsed(name) if is_served and _MAY_DEFINE.search(files.text(name)) else None
            if module is None or module.tree is None:
                continue
            for node in ast.walk(module.tree):
                if isinstance(node, syntax.FunctionNode):
                    for path in (_path(each) for each in node.decorator_list if syntax.last_name(each) in _VERBS):
                        found.setdefault(path, []).append(TracedFunction(module, node, module.module))
                elif isinstance(node, ast.Call) and _REGISTERS.fullmatch(syntax.last_name(node.func)):
                    given = (self._tracer.value(Expression(each, module.module, module)) for each in node.args[1:2])
                    found.setdefault(_path(node), []).extend(each for each in given if isinstance(each, TracedFunction))
        return {path: handlers for path, handlers in found.items() if path.startswith("/")}

    def request_parts(self, route: str) -> list[BodyPart]:
        """The whole comes first. It has the keys of the query and of the body together."""
        tracer = self._tracer
        fields: set[str] = set()
        required: set[str] = set()
        inner: list[BodyPart] = []
        for handler in self.handlers.get(route, ()):
            fields.update(_keys_read(handler.node))
            for parameter in syntax.parameters(handler.node.args):
                written = parameter.annotation
                parts = (
                    list(_parts(tracer, Expression(written, handler.scope, handler.module), "", ())) if written else []
                )
                if parts and "embed" not in ast.unparse(parameter):
                    wholes = [each for each in parts if not each.key]
                    fields.update(name for each in wholes for name in each.fields)
                    required.update(frozenset.intersection(*(each.required for each in wholes)))
                    inner += (each for each in parts if each.key)
                elif not written or syntax.last_name(written) != "Request":
                    fields.add(parameter.arg)
                    inner += (each._replace(key=each.key or parameter.arg) for each in parts)
        for key, glob in self._guide.request_parts.items():
            homes = tracer.files.class_homes if key in fields else {}
            classes = (tracer.dotted(f"{homes[name][0]}.{name}") for name in homes if fnmatchcase(name, glob))
            inner += (_part(tracer, each, key) for each in classes if isinstance(each, TracedClass))
        return [BodyPart("", "", frozenset(fields), frozenset(required)), *inner] if self.handlers.get(route) else []

    def reply_parts(self, route: str) -> list[BodyPart]:
        """There are none where the guide names no class that this release has."""
        files = self._tracer.files
        return [
            part
            for name in self._guide.replies.get(route, ())
            for module in filter(None, map(files.parsed, files.defining(name)[:1]))
            for part in _parts(self._tracer, Expression(ast.Name(name), module.module, module), "", ())
        ]


def _path(call: ast.expr) -> str:
    written = (syntax.string(call.args[0]) if isinstance(call, ast.Call) and call.args else None) or ""
    return re.sub(r":\w+\}", "}", written)


def _parts(tracer: Tracer, annotation: Expression, key: str, above: tuple[TracedClass, ...]) -> Iterator[BodyPart]:
    for member in tracer.alternatives(annotation):
        if isinstance(member.node, ast.Subscript):
            for item in items_of(member.node.slice) if syntax.last_name(member.node) not in _NO_MODELS else ():
                yield from _parts(tracer, member.at(item), key, above)
        elif isinstance(model := tracer.value(member), TracedClass) and model not in above:
            yield _part(tracer, model, key)
            for name, field in tracer.fields(model).items() if len(above) < _DEEPEST_PART else ():
                yield from _parts(tracer, field.annotation, name, (*above, model))


def _part(tracer: Tracer, model: TracedClass, key: str) -> BodyPart:
    fields = tracer.fields(model)
    is_total = not any(each.arg == "total" for above in tracer.ancestry(model) for each in above.node.keywords)
    required = (name for name, field in fields.items() if field.default is None and is_total)
    return BodyPart(key, model.node.name, frozenset(fields), frozenset(required))


def _keys_read(handler: syntax.FunctionNode) -> Iterator[str]:
    """Those that a handler takes from the raw body or query."""
    for node in (each for statement in handler.body for each in ast.walk(statement)):
        match node:
            case ast.Call(func=ast.Attribute(attr="get" | "getlist" | "pop"), args=[ast.Constant(value=str(key)), *_]):
                yield key
            case ast.Subscript(slice=ast.Constant(value=str(key)), ctx=ast.Load()):
                yield key

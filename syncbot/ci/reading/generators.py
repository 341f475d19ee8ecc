"""Works out the steps that a Python program would print for Buildkite, from its literals alone.

The program is neither imported nor run. Its syntax tree is folded: text, numbers and collections are combined as its
own functions say, and all else, such as a module, a file or a process, is unknown. Where a condition is unknown, a
step counts as printed.
"""

import ast
import operator
import shlex
from collections import ChainMap
from collections.abc import Callable, Iterator
from typing import Any

from syncbot.ci.reading.found import HOLE
from syncbot.errors import SyncbotError

_UNKNOWN: Any = type("Unknown", (), {"__repr__": lambda _: f"{HOLE} }}}}"})()
_MOST_NODES = 300_000
_MOST_LENGTH = 20_000
_BUILT_IN = {each.__name__: each for each in (bool, dict, int, len, list, max, min, set, sorted, str, tuple)}
_METHODS: dict[type, set[str]] = {
    str: {"join", "lower", "upper", "strip", "split", "replace", "startswith", "endswith", "removesuffix"},
    dict: {"get", "items", "keys", "values", "copy", "update", "setdefault", "pop"},
    list: {"append", "extend", "insert", "copy"},
}
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.BitOr: operator.or_},
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Is: operator.is_, ast.IsNot: operator.is_not},
    **{ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge},
    **{ast.In: lambda item, whole: item in whole, ast.NotIn: lambda item, whole: item not in whole},
}
_Names = ChainMap[str, Any]
_Exit = tuple[str, Any] | None


def generated_steps(module: ast.Module) -> list[tuple[str | None, dict[str, Any]]]:
    """Each step, with its suite: the key under which a table at the top of the program holds the step's entry."""
    folder = _Folder()
    try:
        folder.block(module.body, folder.top)
    except RecursionError:
        raise SyncbotError("its functions call each other without end", "Add its tests to the ledger.") from None
    return folder.steps


def parts_of(steps: list[dict[str, Any]]) -> set[int]:
    """The ids of what only looks like a step: a container inside one, or the settings that several start from."""
    parts: set[int] = set()
    waiting = [value for step in steps for value in step.values()]
    while waiting:
        if isinstance(value := waiting.pop(), dict | list | tuple) and id(value) not in parts:
            parts.add(id(value))
            waiting += value.values() if isinstance(value, dict) else value
    return parts | {id(step) for step in steps if not {"command", "commands", "trigger", "label", "key"} & step.keys()}


class _AnyOf(list[Any]):
    """All lists of a table, where the key is unknown."""


class _Folder:
    def __init__(self) -> None:
        self.top: _Names = ChainMap({"__name__": "__main__"})
        self.steps: list[tuple[str | None, dict[str, Any]]] = []
        self._suite: str | None = None
        self._budget = _MOST_NODES

    def block(self, body: list[ast.stmt], names: _Names) -> _Exit:
        return next(filter(None, (self._statement(each, names) for each in body)), None)

    def _statement(self, node: ast.stmt, names: _Names) -> _Exit:
        match node:
            case ast.FunctionDef(name=name):
                names[name] = node
            case (
                ast.Assign(targets=[target, *_], value=value) | ast.AnnAssign(target=target, value=ast.expr() as value)
            ):
                self._bind(target, self._value(value, names), names)
            case ast.AugAssign(target=target, op=op, value=value):
                self._bind(target, self._value(ast.BinOp(target, op, value), names), names)
            case ast.Expr(value=value):
                self._value(value, names)
            case ast.Return(value=value):
                return "return", self._value(value, names) if value else None
            case ast.Continue() | ast.Break():
                return type(node).__name__, None
            case ast.If(test=test, body=body, orelse=orelse):
                if (condition := self._value(test, names)) is not _UNKNOWN:
                    return self.block(body if condition else orelse, names)
                self._either(body, orelse, names)
            case ast.For(target=target, iter=items, body=body):
                for item in self._items(self._value(items, names)):
                    self._bind(target, item, names)
                    if (end := self.block(body, names)) and end[0] != "Continue":
                        return end if end[0] == "return" else None
            case ast.With(body=body) | ast.Try(body=body):
                return self.block(body, names)
        return None

    def _either(self, body: list[ast.stmt], orelse: list[ast.stmt], names: _Names) -> None:
        first, second = names.new_child(), names.new_child()
        self.block(body, first)
        self.block(orelse, second)
        for name in {*first.maps[0], *second.maps[0]}:
            names[name] = first.get(name) if first.get(name) == second.get(name) else _UNKNOWN

    def _bind(self, target: ast.expr, value: Any, names: _Names) -> None:
        match target:
            case ast.Name(id=name):
                names[name] = value
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                fits = isinstance(value, tuple | list) and len(value) == len(parts)
                for part, item in zip(parts, value if fits else [_UNKNOWN] * len(parts), strict=True):
                    self._bind(part, item, names)
            case ast.Subscript(value=whole, slice=key):
                self._apply(operator.setitem, [self._value(whole, names), self._value(key, names)], value)

    def _items(self, items: Any) -> Iterator[Any]:
        """An unknown collection has one unknown item."""
        if isinstance(items, _AnyOf):
            yield from (item for each in items for item in self._items(each))
            return
        tables = (table for table in self.top.values() if isinstance(table, dict))
        suite = next((str(key) for table in tables for key, entries in table.items() if entries is items), None)
        outer, self._suite = self._suite, self._suite or (suite if isinstance(items, list | tuple) else None)
        is_collection = isinstance(items, list | tuple | dict | set)
        yield from (sorted(items, key=str) if isinstance(items, set) else list(items)) if is_collection else [_UNKNOWN]
        self._suite = outer

    def _apply(self, function: Callable[..., Any], arguments: list[Any], *more: Any, **keywords: Any) -> Any:
        if any(each is _UNKNOWN for each in arguments):
            return _UNKNOWN
        try:
            result = function(*arguments, *more, **keywords)
        except (TypeError, ValueError, LookupError):
            return _UNKNOWN
        if isinstance(result, str | list | tuple) and len(result) > _MOST_LENGTH:
            return _UNKNOWN
        return list(result) if type(result).__name__.startswith("dict_") else result

    def _value(self, node: ast.expr, names: _Names) -> Any:
        self._budget -= 1
        if self._budget < 0:
            raise SyncbotError("it does too much to be followed", "Add its tests to the ledger.")
        match node:
            case ast.Constant(value=value):
                return value
            case ast.Name(id=name):
                return names.get(name, _UNKNOWN)
            case ast.JoinedStr(values=parts):
                return self._apply("".join, [[str(self._value(part, names)) for part in parts]])
            case ast.FormattedValue(value=inner, conversion=-1, format_spec=None):
                return self._value(inner, names)
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                kind = {ast.List: list, ast.Tuple: tuple}.get(type(node), set)
                return self._apply(kind, [self._spread(items, names)])
            case ast.Dict(keys=keys, values=values):
                pairs = [
                    (key and self._value(key, names), self._value(it, names))
                    for key, it in zip(keys, values, strict=True)
                ]
                return self._mapping(pairs)
            case ast.BinOp(left=left, op=op, right=right) | ast.Compare(left=left, ops=[op], comparators=[right]):
                operands = [self._value(left, names), self._value(right, names)]
                if isinstance(op, ast.Add) and any(isinstance(each, str) for each in operands):
                    operands = [str(each) for each in operands]
                if isinstance(op, ast.In | ast.NotIn) and repr(_UNKNOWN) in repr(operands):
                    return _UNKNOWN
                return self._apply(_OPERATORS[type(op)], operands) if type(op) in _OPERATORS else _UNKNOWN
            case ast.UnaryOp(op=ast.Not() | ast.USub() as sign, operand=operand):
                return self._apply(
                    operator.not_ if isinstance(sign, ast.Not) else operator.neg, [self._value(operand, names)]
                )
            case ast.BoolOp(op=joint, values=parts):
                found = [self._value(part, names) for part in parts]
                if isinstance(joint, ast.Or) and isinstance(found[-1], str) and found[-1]:  # it is the default
                    found = [each for each in found if each is not _UNKNOWN]
                ends = (each for each in found if each is _UNKNOWN or bool(each) == isinstance(joint, ast.Or))
                return next(ends, found[-1])
            case ast.IfExp(test=test, body=body, orelse=orelse):
                condition = self._value(test, names)
                return _UNKNOWN if condition is _UNKNOWN else self._value(body if condition else orelse, names)
            case ast.Subscript(value=whole, slice=index):
                table, key = self._value(whole, names), self._value(index, names)
                if key is _UNKNOWN and isinstance(table, dict) and all(isinstance(it, list) for it in table.values()):
                    return _AnyOf(table.values())
                return self._apply(operator.getitem, [table, key])
            case ast.ListComp(elt=item, generators=loops) | ast.GeneratorExp(elt=item, generators=loops):
                return [self._value(item, inner) for inner in self._scopes(loops, names.new_child())]
            case ast.DictComp(key=name_of, value=item, generators=loops):
                scopes = self._scopes(loops, names.new_child())
                return self._mapping([(self._value(name_of, inner), self._value(item, inner)) for inner in scopes])
            case ast.Call():
                return self._call(node, names)
        return _UNKNOWN

    def _mapping(self, pairs: list[tuple[Any, Any]]) -> Any:
        """A pair without a key is a `**`."""
        flat = [
            each for key, it in pairs for each in (it.items() if key is None and isinstance(it, dict) else [(key, it)])
        ]
        mapping = self._apply(dict, [flat])
        if isinstance(mapping, dict) and {"command", "commands", "plugins", "trigger"} & mapping.keys():
            self.steps.append((self._suite, mapping))
        return mapping

    def _spread(self, nodes: list[ast.expr], names: _Names) -> list[Any]:
        found: list[Any] = []
        for node in nodes:
            is_starred = isinstance(node, ast.Starred)
            value = self._value(node.value if isinstance(node, ast.Starred) else node, names)
            found += self._items(value) if is_starred else [value]
        return found

    def _scopes(self, loops: list[ast.comprehension], names: _Names) -> Iterator[_Names]:
        if not loops:
            yield names
            return
        for item in self._items(self._value(loops[0].iter, names)):
            self._bind(loops[0].target, item, names)
            if all(self._value(condition, names) for condition in loops[0].ifs):
                yield from self._scopes(loops[1:], names)

    def _call(self, node: ast.Call, names: _Names) -> Any:
        arguments = self._spread(node.args, names)
        keywords: dict[str, Any] = {}
        for keyword in node.keywords:
            value = self._value(keyword.value, names)
            keywords |= {keyword.arg: value} if keyword.arg else value if isinstance(value, dict) else {}
        match node.func:
            case ast.Name(id=name) if isinstance(function := names.get(name), ast.FunctionDef):
                return self._enter(function, arguments, keywords)
            case ast.Name(id="dict") if keywords:
                return self._mapping([*((None, each) for each in arguments), *keywords.items()])
            case ast.Name(id=name) if name in _BUILT_IN and name not in names:
                return self._apply(_BUILT_IN[name], arguments)
            case ast.Attribute() if ast.unparse(node.func) in ("os.environ.get", "os.getenv"):
                return arguments[1] if arguments[1:] and arguments[1] else _UNKNOWN
            case ast.Attribute() if ast.unparse(node.func) == "shlex.quote":
                return self._apply(shlex.quote, arguments)
            case ast.Attribute(value=owner, attr=method):
                whole = self._value(owner, names)
                if method in _METHODS.get(type(whole), ()):
                    if method == "join" and arguments and isinstance(arguments[0], list | tuple):
                        arguments = [[str(each) for each in arguments[0]]]
                    if method == "append":  # it may be unknown
                        return self._apply(whole.append, [], *arguments)
                    return self._apply(getattr(whole, method), arguments, **keywords)
        return _UNKNOWN

    def _enter(self, function: ast.FunctionDef, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        signature, names = function.args, self.top.new_child()
        parameters = [each.arg for each in (*signature.posonlyargs, *signature.args)]
        defaults = [*zip(reversed(parameters), reversed(signature.defaults), strict=False)]
        defaults += [(each.arg, it) for each, it in zip(signature.kwonlyargs, signature.kw_defaults, strict=True) if it]
        names.update(dict.fromkeys(parameters, _UNKNOWN))
        names.update({name: self._value(default, self.top) for name, default in defaults})
        names.update(dict(zip(parameters, arguments, strict=False)) | keywords)
        end = self.block(function.body, names)
        return end[1] if end else _UNKNOWN

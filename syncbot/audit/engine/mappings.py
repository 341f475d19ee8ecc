"""Reads what each Python function writes to and reads from its dicts and config objects."""

import ast
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

import msgspec

from syncbot.audit.engine.entries import MappingEntry
from syncbot.text.python.bindings import assigned_names
from syncbot.text.python.outline import split_off_functions, statements
from syncbot.text.python.syntax import last_name, parameters, string
from syncbot.text.source import SourceFile

_COPIES = frozenset({"copy", "deepcopy", "dict", "items"})
_RETURNED = "(returned)"  # The holder of a dict that is written out in a `return`.


class Holder(msgspec.Struct, array_like=True):
    """A variable, or a keyword argument, within one function."""

    written: list[MappingEntry] = []
    """The keys that are set."""
    attributes: list[MappingEntry] = []
    """Those that are set."""
    read: list[str] = []
    made_by: str = ""
    """What was called to make it, as in `Config.from_args`."""
    is_parameter: bool = False
    is_returned: bool = False
    is_copied: bool = False
    """All its keys go somewhere else."""


class FunctionMappings(msgspec.Struct, array_like=True):
    name: str
    """The function's; empty at the top level."""
    holders: dict[str, Holder] = {}
    literals: list[list[MappingEntry]] = []
    """Every dict that is written out. A value that is a variable shows as `$name`."""
    calls: list[tuple[str, list[MappingEntry]]] = []
    """The callee and the keywords of each call."""
    texts: set[str] = set()
    """Every short string, with those of the module's constants that it names."""

    def holders_matching(self, globs: Iterable[str]) -> dict[str, Holder]:
        return {
            name: holder
            for name, holder in self.holders.items()
            if any(fnmatchcase(f"{self.name}.{name}", glob) for glob in globs)
        }


def needle_of(glob: str) -> str:
    """Text that every file with a holder that matches this glob must contain."""
    return max(re.split(r"[.*?]|\[.*?\]", glob), key=len)


def scopes(file: SourceFile) -> list[FunctionMappings]:
    """For `context.cached`."""
    if file.syntax is None:
        return []
    constants: dict[str, list[ast.stmt]] = {}
    for statement, owners in statements(file.syntax):
        for name in () if owners else assigned_names(statement):
            constants.setdefault(name, []).append(statement)
    found: list[FunctionMappings] = []
    waiting: list[ast.AST] = [file.syntax]
    while waiting:
        root = waiting.pop()
        nodes, functions = split_off_functions(root)
        found.append(_MappingReader(getattr(root, "name", ""), nodes, constants).scope)
        waiting += functions
    return found


def entries_of(node: ast.expr | None) -> list[MappingEntry]:
    """The entries of `{...}` or `dict(...)`."""
    if isinstance(node, ast.Dict):
        pairs = zip(node.keys, node.values, strict=True)
        return [_entry(name, key, value) for key, value in pairs if key and (name := string(key))]
    return _keywords(node) if isinstance(node, ast.Call) and last_name(node.func) == "dict" else []


def _keywords(call: ast.Call) -> list[MappingEntry]:
    return [_entry(keyword.arg, keyword, keyword.value) for keyword in call.keywords if keyword.arg]


def _entry(key: str, at: ast.expr | ast.keyword, value: ast.expr) -> MappingEntry:
    written = f"${value.id}" if isinstance(value, ast.Name) else string(value)
    return MappingEntry(key, at.lineno, written or entries_of(value) or None)


class _MappingReader:
    def __init__(self, name: str, nodes: list[ast.AST], constants: dict[str, list[ast.stmt]]) -> None:
        self.scope = FunctionMappings(name)
        self._constants = constants
        for node in nodes:
            self._read(node)

    def _holder(self, node: ast.expr | str) -> Holder:
        name = node if isinstance(node, str) else "" if isinstance(node, ast.Subscript) else last_name(node)
        return self.scope.holders.setdefault(name, Holder())

    def _read(self, node: ast.AST) -> None:
        match node:
            case ast.Constant(value=str(text)) if text.isidentifier():
                self.scope.texts.add(text)
            case ast.Name(id=name) if name in self._constants:
                inner = (each for statement in self._constants[name] for each in ast.walk(statement))
                self.scope.texts.update(filter(None, map(string, inner)))
            case ast.arguments():
                for parameter in parameters(node):
                    self._holder(parameter.arg).is_parameter = True
            case (
                ast.Assign(targets=[target, *_], value=value) | ast.AnnAssign(target=target, value=ast.expr() as value)
            ):
                self._assign(target, value)
            case ast.Subscript(ctx=ast.Load(), slice=ast.Constant(value=str(key))):
                self._holder(node.value).read.append(key)
            case ast.Dict():
                self._dict(node)
            case ast.Call():
                self._call(node)
            case ast.Return(value=ast.expr() as value):
                holder = self._holder(value if isinstance(value, ast.Name) else _RETURNED)
                holder.is_returned = True
                holder.written += entries_of(value)

    def _assign(self, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Subscript):
            if key := string(target.slice):
                self._holder(target.value).written.append(_entry(key, target, value))
            return
        if isinstance(target, ast.Attribute):
            self._holder(target.value).attributes.append(_entry(target.attr, target, value))
        self._holder(target).written += entries_of(value)
        if isinstance(value, ast.Call):
            self._holder(target).made_by = ast.unparse(value.func)

    def _dict(self, node: ast.Dict) -> None:
        self.scope.literals.append(entries_of(node))
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:
                self._holder(value).is_copied = True

    def _call(self, call: ast.Call) -> None:
        callee = last_name(call.func)
        self.scope.calls.append((callee, _keywords(call)))
        for keyword in call.keywords:
            if keyword.arg and (entries := entries_of(keyword.value)):
                self._holder(keyword.arg).written += entries
        receiver = call.func.value if isinstance(call.func, ast.Attribute) else None
        if callee in _COPIES and (source := call.args[0] if call.args else receiver):
            self._holder(source).is_copied = True
        if receiver:
            self._method_call(receiver, callee, call)

    def _method_call(self, receiver: ast.expr, method: str, call: ast.Call) -> None:
        first = call.args[0] if call.args else None
        if method == "update":
            self._holder(receiver).written += entries_of(first) + _keywords(call)
        elif method == "setdefault" and (key := string(first)):
            self._holder(receiver).written.append(_entry(key, call, call.args[-1]))
        elif method in ("get", "pop") and (key := string(first)):
            self._holder(receiver).read.append(key)

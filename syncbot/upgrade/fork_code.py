"""The places in the fork's Python that may reach the engine."""

import ast
import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from syncbot.text.python import syntax
from syncbot.text.python.scopes import BoundValue, Deferred, Scope
from syncbot.text.source import SourceFile, SourceTree
from syncbot.upgrade.python_modules import ParsedModule, module_name
from syncbot.upgrade.tracing import Expression

_SURVIVE_AN_IMPORT = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException", "TYPE_CHECKING"}
_BY_NAME = ("getattr", "hasattr", "setattr", "delattr", "object")
_LONGEST_CHAIN = 3


class ImportSite(NamedTuple):
    node: syntax.ImportNode
    scope: Scope
    is_guarded: bool


class AttributeSite(NamedTuple):
    node: ast.Attribute
    scope: Scope
    is_guarded: bool
    is_set: bool = False
    value: ast.expr | None = None


class CallSite(NamedTuple):
    node: ast.Call
    scope: Scope
    is_guarded: bool


class ForkModule(ParsedModule):
    def __init__(self, file: SourceFile) -> None:
        self.imports: list[ImportSite] = []
        self.attributes: list[AttributeSite] = []
        self.calls: list[CallSite] = []
        self.probed: set[str] = set()
        """The attributes that it asks for with `hasattr`."""
        self._survived: set[str] = set()
        super().__init__(file.path, file.text, is_engine=False)

    def at(self, node: ast.expr, scope: Scope) -> Expression:
        return Expression(node, scope, self)

    @contextmanager
    def _surviving(self, failures: set[str]) -> Iterator[None]:
        outer, self._survived = self._survived, failures
        yield
        self._survived = outer

    def visit_body(self, node: syntax.FunctionNode) -> None:
        with self._surviving(set()):
            super().visit_body(node)

    def on_try(self, node: ast.Try) -> None:
        handlers = (each for each in node.handlers if not isinstance(each.body[-1], ast.Raise))
        caught = (each for handler in handlers for each in getattr(handler.type, "elts", [handler.type]))
        with self._surviving(self._survived | {syntax.last_name(each) if each else "Exception" for each in caught}):
            self.visit_all(node.body)
        self.visit_all([*node.handlers, *node.orelse, *node.finalbody])

    def on_with(self, node: ast.With) -> None:
        calls = (
            each.context_expr for each in node.items if syntax.last_name(each.context_expr) in ("suppress", "raises")
        )
        with self._surviving(
            self._survived | {syntax.last_name(it) for each in calls for it in getattr(each, "args", ())}
        ):
            self.visit_children(node)

    def on_if(self, node: ast.If) -> None:
        self.visit(node.test)
        with self._surviving(self._survived | ({syntax.last_name(node.test)} & {"TYPE_CHECKING"})):
            self.visit_all(node.body)
        self.visit_all(node.orelse)

    def on_import(self, node: syntax.ImportNode) -> None:
        self.imports.append(ImportSite(node, self.scope, not self._survived.isdisjoint(_SURVIVE_AN_IMPORT)))
        super().on_import(node)

    on_importfrom = on_import

    def on_attribute(self, node: ast.Attribute) -> None:
        if not isinstance(node.ctx, ast.Store):
            self.attributes.append(AttributeSite(node, self.scope, "AttributeError" in self._survived))
        super().on_attribute(node)

    def assign(self, target: ast.expr, value: BoundValue) -> None:
        if isinstance(target, ast.Attribute):
            given = value.node if isinstance(value, Deferred) and not value.steps else None
            self.attributes.append(AttributeSite(target, self.scope, False, is_set=True, value=given))
        super().assign(target, value)

    def on_call(self, node: ast.Call) -> None:
        self.calls.append(CallSite(node, self.scope, "TypeError" in self._survived))
        callee = syntax.last_name(node.func)
        if callee in _BY_NAME and len(node.args) > 1 and (name := syntax.string(node.args[1])):
            named = ast.copy_location(ast.Attribute(node.args[0], name, ast.Load()), node.args[1])
            third = node.args[2] if len(node.args) > 2 else None
            is_set = callee in ("setattr", "object")
            self.attributes.append(AttributeSite(named, self.scope, callee == "getattr" and bool(third), is_set, third))
            self.probed.update([name] if callee == "hasattr" else ())
        self.visit_children(node)


class ForkCode:
    """The modules that import the engine, and those that import one of them."""

    def __init__(self, files: SourceTree, package: str) -> None:
        self.modules: list[ForkModule] = []
        self._by_name: dict[str, ForkModule] = {}
        waiting = {file.path: file for file in files.written_in("python")}
        names = {package}
        for _ in range(_LONGEST_CHAIN):
            words = "|".join(map(re.escape, sorted(names)))
            imports = re.compile(rf"""(?:\b(?:from|import) [\w., ]*|import\w+\(\s*["'])\b(?:{words})\b""")
            reached = [waiting.pop(path) for path in list(waiting) if names and imports.search(waiting[path].text)]
            for module in map(ForkModule, reached):
                self.modules.append(module)
                self._by_name |= dict.fromkeys((_name_in_its_package(module.path, files), module.name), module)
            names = {module_name(file.path).rpartition(".")[2] for file in reached}
        self._by_name.pop(package, None)

    def module(self, dotted: str) -> ForkModule | None:
        return self._by_name.get(dotted)


def _name_in_its_package(path: str, files: SourceTree) -> str:
    """Without the folders above its top-level package, such as `src`."""
    folder = posixpath.dirname(path)
    while folder and f"{folder}/__init__.py" in files:
        folder = posixpath.dirname(folder)
    return module_name(path.removeprefix(f"{folder}/") if folder else path)

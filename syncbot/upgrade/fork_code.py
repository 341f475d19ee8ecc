"""The places in the fork's Python that may reach the engine."""

import ast
import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from syncbot.text.python import syntax
from syncbot.text.python.scopes import BoundValue, Deferred, Scope
from syncbot.text.source import SourceFile, SourceTree
from syncbot.upgrade.call_forms import CallForm, call_forms
from syncbot.upgrade.python_modules import BindingStep, ParsedModule, module_name
from syncbot.upgrade.tracing import Expression

_SURVIVE_AN_IMPORT = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException", "TYPE_CHECKING"}
_BY_NAME = ("getattr", "hasattr", "setattr", "delattr", "object")
_PATCH_BY_PATH = ("patch", "setattr")
_ADD_AN_ITEM = ("append", "appendleft", "add", "put", "put_nowait")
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
    form: CallForm
    line: int
    scope: Scope
    is_guarded: bool


class QuotedPath(NamedTuple):
    """A dotted path in a string that is imported or patched, so that it must exist."""

    dotted: str
    line: int
    scope: Scope
    is_guarded: bool
    replacement: ast.expr | None = None


class KeyEdit(NamedTuple):
    """A later change of a dict's keys."""

    holder: ast.expr
    scope: Scope
    added: ast.expr | None = None
    """A dict of the new ones."""
    removed: str | None = None


class ForkModule(ParsedModule):
    def __init__(self, file: SourceFile) -> None:
        self.imports: list[ImportSite] = []
        self.attributes: list[AttributeSite] = []
        self.calls: list[CallSite] = []
        self.quoted_paths: list[QuotedPath] = []
        self.key_edits: list[KeyEdit] = []
        self.names_after_a_star: list[tuple[ast.Name, Scope]] = []
        self.probed: set[str] = set()
        """The attributes that it asks for with `hasattr`."""
        self._survived: set[str] = set()
        self._filled: list[tuple[ast.expr, Deferred]] = []
        super().__init__(file.path, file.text, is_engine=False)
        for holder, content in self._filled:
            self.bindings_of(holder, content.scope).append(content)

    def bindings_of(self, node: ast.expr, scope: Scope) -> list[BoundValue]:
        """Those of a name or of `self.name`: the very list, once the whole file has been read."""
        match node:
            case ast.Name(id=name) if owner := scope.owner(name):
                return owner.values[name]
            case ast.Attribute(value=ast.Name(id=name), attr=attribute):
                if receiver := self.receivers.get((id(scope.owner(name)), name)):
                    return receiver[0].on_instances.get(attribute, [])
        return []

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

    def on_name(self, node: ast.Name) -> None:
        if self.star_imports and isinstance(node.ctx, ast.Load):
            self.names_after_a_star.append((node, self.scope))
        super().on_name(node)

    def on_functiondef(self, node: syntax.FunctionNode) -> None:
        self._note_decorators(node)
        super().on_functiondef(node)

    on_asyncfunctiondef = on_functiondef

    def on_classdef(self, node: ast.ClassDef) -> None:
        self._note_decorators(node)
        super().on_classdef(node)

    def _note_decorators(self, node: syntax.DefinitionNode) -> None:
        for each in node.decorator_list:
            self.calls.append(CallSite(CallForm(each, [ast.Constant(None)], []), each.lineno, self.scope, False))

    def on_delete(self, node: ast.Delete) -> None:
        for each in node.targets:
            if isinstance(each, ast.Subscript):
                self.key_edits.append(KeyEdit(each.value, self.scope, removed=syntax.string(each.slice)))
        self.visit_children(node)

    def on_augassign(self, node: ast.AugAssign) -> None:
        if isinstance(node.op, ast.BitOr):
            self.key_edits.append(KeyEdit(node.target, self.scope, added=node.value))
        self.visit_children(node)

    def on_attribute(self, node: ast.Attribute) -> None:
        if not isinstance(node.ctx, ast.Store):
            self.attributes.append(AttributeSite(node, self.scope, "AttributeError" in self._survived))
        super().on_attribute(node)

    def assign(self, target: ast.expr, value: BoundValue) -> None:
        if isinstance(target, ast.Attribute):
            given = value.node if isinstance(value, Deferred) and not value.steps else None
            self.attributes.append(AttributeSite(target, self.scope, False, is_set=True, value=given))
        elif isinstance(target, ast.Subscript) and isinstance(value, Deferred):
            self._filled.append((target.value, value._replace(steps=(*value.steps, BindingStep.STORE))))
            self.key_edits.append(KeyEdit(target.value, self.scope, added=ast.Dict([target.slice], [value.node])))
        super().assign(target, value)

    def on_call(self, node: ast.Call) -> None:
        is_guarded = "TypeError" in self._survived
        self.calls += (CallSite(form, node.lineno, self.scope, is_guarded) for form in call_forms(node))
        callee = syntax.last_name(node.func)
        if isinstance(node.func, ast.Attribute):
            self._note_container_edit(node, node.func.value, callee)
        if node.args and (dotted := syntax.string(node.args[0])):
            self._note_quoted_path(node, callee, dotted)
        elif callee in _BY_NAME and len(node.args) > 1 and (name := syntax.string(node.args[1])):
            named = ast.copy_location(ast.Attribute(node.args[0], name, ast.Load()), node.args[1])
            third = _replacement(node, 2)
            is_set = callee in ("setattr", "object")
            self.attributes.append(AttributeSite(named, self.scope, callee == "getattr" and bool(third), is_set, third))
            self.probed.update([name] if callee == "hasattr" else ())
        self.visit_children(node)

    def _note_container_edit(self, node: ast.Call, holder: ast.expr, method: str) -> None:
        if method in _ADD_AN_ITEM and len(node.args) == 1:
            self._filled.append((holder, Deferred(node.args[0], self.scope, (BindingStep.APPEND,))))
        elif method == "update":
            self.key_edits.append(
                KeyEdit(holder, self.scope, added=ast.Call(ast.Name("dict"), node.args, node.keywords))
            )
        elif method == "setdefault" and node.args:
            self.key_edits.append(KeyEdit(holder, self.scope, added=ast.Dict([node.args[0]], [node])))
        elif method == "pop" and node.args:
            self.key_edits.append(KeyEdit(holder, self.scope, removed=syntax.string(node.args[0])))

    def _note_quoted_path(self, node: ast.Call, callee: str, dotted: str) -> None:
        if callee in (*_PATCH_BY_PATH, "import_module", "__import__") and re.fullmatch(r"\w+(?:\.\w+)+", dotted):
            may_be_absent = any(each.arg in ("create", "raising") for each in node.keywords)
            is_guarded = may_be_absent or not self._survived.isdisjoint({*_SURVIVE_AN_IMPORT, "AttributeError"})
            replacement = _replacement(node, 1) if callee in _PATCH_BY_PATH else None
            self.quoted_paths.append(QuotedPath(dotted, node.args[0].lineno, self.scope, is_guarded, replacement))


def _replacement(call: ast.Call, place: int) -> ast.expr | None:
    """What `setattr` or `mock.patch` is given to put in."""
    named = (each.value for each in call.keywords if each.arg in ("new", "value", "side_effect"))
    return call.args[place] if len(call.args) > place else next(named, None)


class ForkCode:
    """The modules that import the engine or quote a path into it, and those that import one of them."""

    def __init__(self, files: SourceTree, package: str) -> None:
        self.modules: list[ForkModule] = []
        self._by_name: dict[str, ForkModule] = {}
        waiting = {file.path: file for file in files.written_in("python")}
        names, quoted = {package}, rf"""["']{re.escape(package)}\.\w"""
        for _ in range(_LONGEST_CHAIN):
            words = "|".join(map(re.escape, sorted(names)))
            imports = re.compile(rf"""(?:\b(?:from|import) [\w., ]*|import\w+\(\s*["'])\b(?:{words})\b|{quoted}""")
            reached = [waiting.pop(path) for path in list(waiting) if names and imports.search(waiting[path].text)]
            for module in map(ForkModule, reached):
                self.modules.append(module)
                self._by_name |= dict.fromkeys((_name_in_its_package(module.path, files), module.name), module)
            names = {module_name(file.path).rpartition(".")[2] for file in reached}
        self._by_name.pop(package, None)

    def module(self, dotted: str) -> ForkModule | None:
        return self._by_name.get(dotted)

    def calls_of(self, name: str) -> list[tuple[Expression, CallForm]]:
        """The calls whose callee ends in this name, each with that callee."""
        return self._calls.get(name, [])

    def patches_with(self, name: str) -> Iterator[tuple[Expression, ast.Attribute]]:
        """Where something of this name is made an attribute, and which."""
        return ((value, target) for value, target in self._patches if syntax.last_name(value.node) == name)

    @cached_property
    def _calls(self) -> dict[str, list[tuple[Expression, CallForm]]]:
        found: dict[str, list[tuple[Expression, CallForm]]] = {}
        for module in self.modules:
            for form, _, scope, _ in module.calls:
                found.setdefault(syntax.last_name(form.callee), []).append((module.at(form.callee, scope), form))
        return found

    @cached_property
    def _patches(self) -> list[tuple[Expression, ast.Attribute]]:
        sites = ((module, site) for module in self.modules for site in module.attributes if site.is_set)
        return [(module.at(site.value, site.scope), site.node) for module, site in sites if site.value]


def _name_in_its_package(path: str, files: SourceTree) -> str:
    """Without the folders above its top-level package, such as `src`."""
    folder = posixpath.dirname(path)
    while folder and f"{folder}/__init__.py" in files:
        folder = posixpath.dirname(folder)
    return module_name(path.removeprefix(f"{folder}/") if folder else path)

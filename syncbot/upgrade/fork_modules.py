"""The places in one of the fork's modules that may reach the engine."""

import ast
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from syncbot.text.python import syntax
from syncbot.text.python.scopes import BoundValue, Deferred, Scope
from syncbot.text.source import SourceFile
from syncbot.upgrade.call_forms import CallForm, call_forms
from syncbot.upgrade.python_modules import BindingStep, ParsedModule
from syncbot.upgrade.tracing import Expression

_SURVIVE_AN_IMPORT = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException", "TYPE_CHECKING"}
_BY_NAME = ("getattr", "hasattr", "setattr", "delattr", "object")
_PATCH_BY_PATH = ("patch", "setattr")
_ADD_AN_ITEM = ("append", "appendleft", "add", "put", "put_nowait")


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
        self.narrowed: dict[ast.Name, ast.expr] = {}
        """Each read of a name that has passed an `isinstance`, with the class."""
        self.awaited: set[ast.expr] = set()
        """The callee of each call that is awaited."""
        self._narrowing: dict[tuple[int, str], ast.expr] = {}
        self._by_name: list[tuple[ast.Call, Scope, bool]] = []
        self._survived: set[str] = set()
        self._filled: list[tuple[ast.expr, Deferred]] = []
        super().__init__(file.path, file.text, is_engine=False)
        for holder, content in self._filled:
            self.bindings_of(holder, content.scope).append(content)
        for call, scope, is_guarded in self._by_name:
            for name in self._strings_of(call.args[1], scope):
                self._note_named_attribute(call, name, scope, is_guarded)

    def bindings_of(self, node: ast.expr, scope: Scope) -> list[BoundValue]:
        """Those of a name or of `self.name`: the very list, once the whole file has been read."""
        match node:
            case ast.Name(id=name) if owner := scope.owner(name):
                return owner.values[name]
            case ast.Attribute(value=ast.Name(id=name), attr=attribute):
                if receiver := self.receivers.get((id(scope.owner(name)), name)):
                    return receiver[0].on_instances.get(attribute, [])
        return []

    def _strings_of(self, node: ast.expr, scope: Scope, steps: tuple[str, ...] = (), hops: int = 2) -> list[ast.expr]:
        """What a constant is set to, or the written list over which a variable loops."""
        if steps == (BindingStep.LOOP,) and isinstance(node, ast.Tuple | ast.List | ast.Set):
            return node.elts
        match self.bindings_of(node, scope):
            case [Deferred() as only] if hops:
                return self._strings_of(only.node, only.scope, only.steps + steps, hops - 1)
        return [] if steps else [node]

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
        outer = dict(self._narrowing)
        self._narrow(node.test)
        self.visit(node.test)
        with self._surviving(self._survived | ({syntax.last_name(node.test)} & {"TYPE_CHECKING"})):
            self.visit_all(node.body)
        self._narrowing = dict(outer)
        self.visit_all(node.orelse)
        self._narrowing = outer
        match node:
            case ast.If(test=ast.UnaryOp(ast.Not(), test), body=[*_, ast.Return() | ast.Continue() | ast.Raise()]):
                self._narrow(test)

    def on_await(self, node: ast.Await) -> None:
        if isinstance(node.value, ast.Call):
            self.awaited.add(node.value.func)
        self.visit_children(node)

    def on_assert(self, node: ast.Assert) -> None:
        self.visit_children(node)
        self._narrow(node.test)

    def _narrow(self, test: ast.expr) -> None:
        for each in test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else [test]:
            match each:
                case ast.Call(func=ast.Name(id="isinstance"), args=[ast.Name(id=name), kind]):
                    self._narrowing[id(self.scope), name] = kind

    def on_import(self, node: syntax.ImportNode) -> None:
        self.imports.append(ImportSite(node, self.scope, not self._survived.isdisjoint(_SURVIVE_AN_IMPORT)))
        super().on_import(node)

    on_importfrom = on_import

    def on_name(self, node: ast.Name) -> None:
        if self.star_imports and isinstance(node.ctx, ast.Load):
            self.names_after_a_star.append((node, self.scope))
        if isinstance(node.ctx, ast.Load) and (kind := self._narrowing.get((id(self.scope), node.id))):
            self.narrowed[node] = kind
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
        if isinstance(target, ast.Name):
            self._narrowing.pop((id(self.scope), target.id), None)
        elif isinstance(target, ast.Attribute):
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
        elif callee in _BY_NAME and len(node.args) > 1:
            self._by_name.append((node, self.scope, "AttributeError" in self._survived))
        self.visit_children(node)

    def _note_named_attribute(self, call: ast.Call, written: ast.expr, scope: Scope, is_guarded: bool) -> None:
        if name := syntax.string(written):
            named = ast.copy_location(ast.Attribute(call.args[0], name, ast.Load()), written)
            callee, third = syntax.last_name(call.func), _replacement(call, 2)
            is_guarded |= callee == "getattr" and bool(third)
            self.attributes.append(AttributeSite(named, scope, is_guarded, callee in ("setattr", "object"), third))
            self.probed.update([name] if callee == "hasattr" else ())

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

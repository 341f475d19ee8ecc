"""Reads one Python file into its summary, in a single walk."""

import ast
import builtins
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

from syncbot.text.python import repeats, syntax
from syncbot.text.python.scopes import BoundValue, Deferred, Scope, settle
from syncbot.text.python.summary import CALL, Class, Import, MethodCall, ModuleSummary, NameUse, Reference
from syncbot.text.source import SourceFile

_ALWAYS_BOUND = frozenset(dir(builtins)) | {
    *("__file__", "__path__", "__builtins__", "__annotations__", "__class__", "__module__", "__qualname__"),
    *("ExceptionGroup", "PythonFinalizationError", "WindowsError", "copyright", "exit", "help", "quit"),
}
_SURVIVE_A_MISSING_NAME = frozenset({"ImportError", "ModuleNotFoundError", "NameError", "Exception", "BaseException"})
_ATTRIBUTE_FUNCTIONS = frozenset({"setattr", "hasattr", "__setattr__"})


def summarize_module(file: SourceFile) -> ModuleSummary:
    parsed = file.parsed if file.conflict_line is None else None
    if isinstance(parsed, SyntaxError):
        return ModuleSummary(readable=False, syntax_error=(parsed.lineno, parsed.msg))
    if parsed is None:
        return ModuleSummary(readable=False)
    try:
        return _Reader().read(parsed)
    except RecursionError:
        return ModuleSummary(readable=False)


class _Reader:
    """Notes bindings and reads scope by scope; `read` then traces each read to its binding."""

    def __init__(self) -> None:
        self.summary = ModuleSummary()
        self.module = self.scope = Scope("module")
        self.guarded = False
        self.expects_failure = False
        self.current_class: Class | None = None
        self.classes: list[tuple[Class, ast.ClassDef, Scope]] = []
        self.instance: tuple[str, Scope] | None = None
        """In a method: the name of `self`, and the class body to which its attributes are added."""
        self.names: list[tuple[ast.Name, Scope]] = []
        self.probed: set[str] = set()
        """Names read under `except NameError`: the code knows that they may be missing."""
        self.attributes: list[tuple[ast.Attribute, Scope]] = []
        self.calls: list[tuple[ast.Call, Scope]] = []
        self.instance_values: dict[int, dict[str, list[BoundValue]]] = {}
        self.visitors: dict[type, Callable[[Any], None]] = {}

    def read(self, tree: ast.Module) -> ModuleSummary:
        self.visit(tree)
        self.summary.repeats += repeats.in_block(tree.body)
        self.summary.bindings = {name: settle(values) for name, values in self.module.values.items()}
        self.summary.dynamic |= "__getattr__" in self.summary.bindings
        for entry in self.classes:
            self._complete_class(*entry)
        self._trace_names()
        self._trace_uses()
        return self.summary

    def _complete_class(self, summary: Class, node: ast.ClassDef, body: Scope) -> None:
        bases = (base.value if isinstance(base, ast.Subscript) else base for base in node.bases)
        summary.bases = [self._trace_base(base) for base in bases if syntax.last_name(base) != "object"]
        on_instances = self.instance_values.get(id(body), {})
        for name in body.values.keys() | on_instances.keys():
            values = body.values.get(name, []) + on_instances.get(name, [])
            value = settle(values) if values else None
            summary.members[name] = None if isinstance(value, Class) else value
        self.summary.defined_names.update(body.values)

    def _trace_base(self, base: ast.expr) -> Reference | None:
        """A name that nothing here binds may have come with a star import."""
        if isinstance(base, ast.Name) and self.summary.star_imports and base.id not in _ALWAYS_BOUND:
            return Reference("", (base.id,))
        return self.module.trace(base)

    def _trace_names(self) -> None:
        for node, scope in self.names:
            if node.id not in _ALWAYS_BOUND and node.id not in self.probed and scope.owner(node.id) is None:
                self.summary.unbound.setdefault(node.id, node.lineno)

    def _trace_uses(self) -> None:
        seen: set[Reference] = set()
        for attribute, scope in self.attributes:
            if (target := scope.trace(attribute)) and target not in seen:
                seen.add(target)
                self.summary.uses.append(NameUse(target, attribute.lineno, None))
        for call, scope in self.calls:
            if target := scope.trace(call.func):
                self.summary.uses.append(NameUse(target, call.lineno, syntax.arguments(call)))
            if isinstance(call.func, ast.Attribute):
                self._note_method_call(call.func, call)

    def _note_method_call(self, callee: ast.Attribute, call: ast.Call) -> None:
        remote = callee.attr == "remote"
        if remote:
            inner = callee.value
            if isinstance(inner, ast.Call) and isinstance(inner.func, ast.Attribute) and inner.func.attr == "options":
                inner = inner.func.value
            if not isinstance(inner, ast.Attribute):
                return
            callee = inner
        if remote or "_" in callee.attr:
            receiver = syntax.last_name(callee.value)
            self.summary.method_calls.append(
                MethodCall(receiver, callee.attr, call.lineno, syntax.arguments(call), remote)
            )

    def visit(self, node: ast.AST) -> None:
        kind = type(node)
        if kind not in self.visitors:
            self.visitors[kind] = getattr(self, f"on_{kind.__name__.lower()}", self.visit_children)
        self.visitors[kind](node)

    def visit_children(self, node: ast.AST) -> None:
        for child in syntax.children(node):
            self.visit(child)

    def visit_all(self, nodes: Iterable[ast.AST | None]) -> None:
        for node in nodes:
            if node is not None:
                self.visit(node)

    @contextmanager
    def entering(self, kind: Literal["class", "function", "comprehension"]) -> Iterator[Scope]:
        outer = self.scope, self.current_class, self.instance
        self.scope = Scope(kind, self.scope)
        yield self.scope
        self.scope, self.current_class, self.instance = outer

    def on_constant(self, node: ast.Constant) -> None:
        """Nothing is below a constant, and they are too many to search."""

    def on_name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Store):
            self.scope.bind(node.id)
        elif self.guarded:
            self.probed.add(node.id)
        else:
            self.names.append((node, self.scope))

    def on_attribute(self, node: ast.Attribute) -> None:
        if isinstance(node.ctx, ast.Store):
            self._assign(node, None)
            return
        if not self.guarded:
            self.attributes.append((node, self.scope))
        if syntax.last_name(node.value) == "args" and isinstance(node.value, ast.Name | ast.Attribute):
            self.summary.args_reads.setdefault(node.attr, node.lineno)
        self.visit(node.value)

    def on_assign(self, node: ast.Assign) -> None:
        self.visit(node.value)
        for target in node.targets:
            self._assign(target, Deferred(node.value, self.scope))

    def on_annassign(self, node: ast.AnnAssign) -> None:
        self.visit_all([node.annotation, node.value])
        self._assign(node.target, self._instance_of(node.annotation))

    def _assign(self, target: ast.expr, value: BoundValue) -> None:
        if isinstance(target, ast.Name):
            self.scope.bind(target.id, value)
        elif isinstance(target, ast.Attribute):
            self.visit(target.value)
            if self.instance and isinstance(target.value, ast.Name) and target.value.id == self.instance[0]:
                self.instance_values.setdefault(id(self.instance[1]), {}).setdefault(target.attr, []).append(value)
                self.summary.defined_names.add(target.attr)
            else:
                self.summary.set_attributes.add(target.attr)
            if syntax.last_name(target.value) == "args":
                self.summary.args_writes.add(target.attr)
        else:
            self.visit(target)

    def _instance_of(self, annotation: ast.expr | None) -> BoundValue:
        named = syntax.annotated_class(annotation)
        return Deferred(named, self.scope, (CALL,)) if named else None

    def on_namedexpr(self, node: ast.NamedExpr) -> None:
        self.visit(node.value)
        scope = self.scope
        while scope.kind == "comprehension" and scope.parent:
            scope = scope.parent
        scope.bind(node.target.id)

    def on_call(self, node: ast.Call) -> None:
        if not self.expects_failure:
            self.calls.append((node, self.scope))
        if len(node.keywords) > 1:
            self.summary.repeats += repeats.in_arguments(node.keywords)
        callee = syntax.last_name(node.func)
        if option := syntax.option(node):
            self.summary.options.append(option)
        if callee in _ATTRIBUTE_FUNCTIONS:
            self._note_attribute_function(node)
        elif callee.endswith("Namespace") or callee == "set_defaults":
            self.summary.set_attributes.update(keyword.arg for keyword in node.keywords if keyword.arg)
        elif callee == "add_subparsers":
            self.summary.set_attributes.update(filter(None, (syntax.string(each.value) for each in node.keywords)))
        elif callee in ("globals", "exec") and isinstance(node.func, ast.Name):
            self.summary.dynamic = True
        self.visit_children(node)

    def _note_attribute_function(self, node: ast.Call) -> None:
        names = [name for name in map(syntax.string, node.args[:2]) if name]
        self.summary.set_attributes.update(names)
        if not names and self.instance and node.args and syntax.last_name(node.args[0]) == self.instance[0]:
            self.instance[1].bind("__getattr__")

    def on_dict(self, node: ast.Dict) -> None:
        self.summary.repeats += repeats.in_dict(node)
        self.visit_children(node)

    def on_import(self, node: ast.Import) -> None:
        for alias in node.names:
            self.summary.imports.append(Import(alias.name, None, alias.lineno, self.guarded))
            module = alias.name if alias.asname else alias.name.partition(".")[0]
            self.scope.bind(alias.asname or module, Reference(module))

    def on_importfrom(self, node: ast.ImportFrom) -> None:
        module = "." * node.level + (node.module or "")
        for alias in node.names:
            if alias.name == "*":
                self.summary.star_imports.append(module)
                self.summary.imports.append(Import(module, None, alias.lineno, self.guarded))
            else:
                self.summary.imports.append(Import(module, alias.name, alias.lineno, self.guarded))
                self.scope.bind(alias.asname or alias.name, Reference(module, (alias.name,)))

    def on_try(self, node: ast.Try) -> None:
        was_guarded = self.guarded
        self.guarded |= any(map(_survives, node.handlers))
        self.visit_all(statement for statement in node.body if isinstance(statement, ast.Import | ast.ImportFrom))
        self.guarded = was_guarded or any(
            syntax.last_name(each.type) == "NameError" for each in node.handlers if each.type
        )
        self.visit_all(statement for statement in node.body if not isinstance(statement, ast.Import | ast.ImportFrom))
        self.guarded = was_guarded
        self.visit_all([*node.handlers, *node.orelse, *node.finalbody])

    def on_with(self, node: ast.With) -> None:
        """A test may make a wrong call to see it fail."""
        outer = self.expects_failure
        self.expects_failure |= any(map(_expects_a_type_error, node.items))
        self.visit_children(node)
        self.expects_failure = outer

    def on_excepthandler(self, node: ast.ExceptHandler | ast.MatchAs | ast.MatchStar) -> None:
        if node.name:
            self.scope.bind(node.name)
        self.visit_children(node)

    on_matchas = on_matchstar = on_typevar = on_paramspec = on_typevartuple = on_excepthandler

    def on_matchmapping(self, node: ast.MatchMapping) -> None:
        if node.rest:
            self.scope.bind(node.rest)
        self.visit_children(node)

    def on_global(self, node: ast.Global) -> None:
        self.scope.elsewhere.update(dict.fromkeys(node.names, self.module))

    def on_nonlocal(self, node: ast.Nonlocal) -> None:
        for name in node.names:
            if self.scope.parent and (owner := self.scope.parent.owner(name)):
                self.scope.elsewhere[name] = owner

    def on_listcomp(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> None:
        first, *others = node.generators
        self.visit(first.iter)
        with self.entering("comprehension"):
            self.visit_all([first.target, *first.ifs, *others])
            self.visit_all([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])

    on_setcomp = on_dictcomp = on_generatorexp = on_listcomp

    def on_lambda(self, node: ast.Lambda) -> None:
        self.visit(node.args)
        with self.entering("function") as scope:
            for parameter in syntax.parameters(node.args):
                scope.bind(parameter.arg)
            self.visit(node.body)

    def on_functiondef(self, node: syntax.FunctionNode) -> None:
        self.visit_all([*getattr(node, "type_params", ()), *node.decorator_list, node.args, node.returns])
        self.scope.bind(node.name, syntax.signature(node))
        self.summary.defined_names.add(node.name)
        self.summary.repeats += repeats.in_block(node.body, options_only=True)
        self.summary.repeats += repeats.in_arguments(syntax.parameters(node.args))
        self.summary.contributed_options += syntax.contributed_options(node)
        values = {each.arg: self._instance_of(each.annotation) for each in syntax.parameters(node.args)}
        values |= dict.fromkeys(each.arg for each in (node.args.vararg, node.args.kwarg) if each)
        outer = self.scope
        with self.entering("function") as scope:
            if outer.kind == "class" and values and not syntax.decorators(node) & {"staticmethod", "classmethod"}:
                first = next(iter(values))
                self.instance = first, outer
                values[first] = Reference("", (self.current_class.name, CALL)) if self.current_class else None
            for name, value in values.items():
                scope.bind(name, value)
            self.visit_all(node.body)

    on_asyncfunctiondef = on_functiondef

    def on_classdef(self, node: ast.ClassDef) -> None:
        self.visit_all([*getattr(node, "type_params", ()), *node.decorator_list, *node.bases, *node.keywords])
        summary = Class(
            node.name, node.lineno, [], {}, _dataclass_fields(node), syntax.is_wrapped(node), bool(node.keywords)
        )
        self.scope.bind(node.name, summary)
        self.summary.defined_names.add(node.name)
        self.summary.repeats += repeats.in_block(node.body)
        at_top = self.scope is self.module
        if not at_top:
            self.summary.inner_classes.append(summary)
        with self.entering("class") as body:
            self.current_class = summary if at_top else None
            self.classes.append((summary, node, body))
            self.visit_all(node.body)


def _survives(handler: ast.ExceptHandler) -> bool:
    caught = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    catches = any(each is None or syntax.last_name(each) in _SURVIVE_A_MISSING_NAME for each in caught)
    return catches and not isinstance(handler.body[-1], ast.Raise)


def _expects_a_type_error(item: ast.withitem) -> bool:
    call = item.context_expr
    return isinstance(call, ast.Call) and "TypeError" in map(syntax.last_name, call.args)


def _dataclass_fields(node: ast.ClassDef) -> list[str] | None:
    if "dataclass" not in syntax.decorators(node):
        return None
    return [syntax.last_name(each.target) for each in node.body if isinstance(each, ast.AnnAssign)]

"""Reads one Python file into its summary, in a single walk."""

import ast
import builtins

from syncbot.text.python import quoted_names, repeats, syntax
from syncbot.text.python.bindings import imports_of
from syncbot.text.python.deletions import reads_after_deletion
from syncbot.text.python.local_uses import LocalsWalk
from syncbot.text.python.scope_walk import ClassBody
from syncbot.text.python.scopes import BoundValue, Scope, settle
from syncbot.text.python.summary import Class, MethodCall, ModuleSummary, NameUse, Reference, ValueUses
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
        return _Summarizer(parsed).read(parsed)
    except RecursionError:
        return ModuleSummary(readable=False)


class _Summarizer(LocalsWalk):
    """Notes the reads and calls in each scope; `read` then traces each to its binding."""

    def __init__(self, tree: ast.Module) -> None:
        super().__init__(tree)
        self.summary = ModuleSummary(star_imports=self.star_imports)
        self.guarded = False
        self.expects_failure = False
        self.names: list[tuple[ast.Name, Scope]] = []
        self.annotations: list[tuple[ast.expr, Scope]] = []
        self.probed: set[str] = set()
        """Names read under `except NameError`: the code knows that they may be missing."""
        self.attributes: list[tuple[ast.Attribute, Scope]] = []
        self.calls: list[tuple[ast.Call, Scope]] = []

    def read(self, tree: ast.Module) -> ModuleSummary:
        self.visit(tree)
        self.summary.repeats += repeats.in_block(tree.body)
        self.summary.bindings = {name: settle(values) for name, values in self.module.values.items()}
        self.summary.dynamic |= "__getattr__" in self.summary.bindings
        for body in self.classes:
            self._complete_class(body)
        self._trace_names()
        self._trace_quoted_names(tree)
        self._trace_locals()
        self._trace_uses()
        return self.summary

    def _complete_class(self, body: ClassBody) -> None:
        summary, node, scope, on_instances = body
        bases = (base.value if isinstance(base, ast.Subscript) else base for base in node.bases)
        summary.bases = [self._trace_base(base) for base in bases if syntax.last_name(base) != "object"]
        for name in scope.values.keys() | on_instances.keys():
            value = settle(scope.values.get(name, []) + on_instances.get(name, []))
            summary.members[name] = None if isinstance(value, Class) else value
        self.summary.defined_names.update([summary.name], summary.members)
        self.summary.repeats += repeats.in_block(node.body)
        if scope.parent is not self.module:
            self.summary.inner_classes.append(summary)

    def _trace_base(self, base: ast.expr) -> Reference | None:
        """A name that nothing here binds may have come with a star import."""
        if isinstance(base, ast.Name) and self.summary.star_imports and base.id not in _ALWAYS_BOUND:
            return Reference("", (base.id,))
        return self.module.trace(base)

    def _trace_names(self) -> None:
        for node, scope in self.names:
            if node.id not in _ALWAYS_BOUND and node.id not in self.probed and scope.owner(node.id) is None:
                self.summary.unbound.setdefault(node.id, node.lineno)

    def _trace_quoted_names(self, tree: ast.Module) -> None:
        for annotation, scope in self.annotations:
            for name, line in quoted_names.in_annotation(annotation):
                if name not in _ALWAYS_BOUND and scope.owner(name) is None and not self._is_an_inner_class(name):
                    self.summary.unbound_in_quotes.setdefault(name, line)
        missing = [(name, line) for name, line in quoted_names.exported(tree) if name not in self.module.values]
        if missing and not any(map(_reaches_a_namespace, ast.walk(tree))):
            self.summary.unbound_exports = dict(reversed(missing))

    def _is_an_inner_class(self, name: str) -> bool:
        """Type checkers differ on where an inner class can be named without its outer one."""
        return any(body.summary.name == name for body in self.classes if body.scope.parent is not self.module)

    def _trace_locals(self) -> None:
        uses = self.summary.local_uses = ValueUses.of(self.locals_of(self.names))
        uses.parameters = uses.unread.keys() & {f"{body.name}.{name}" for body in self.bodies for name in body.given}
        for body in self.bodies:
            # A module's read goes on to the builtins, and to what is made at run time.
            names = body.deleted if body.name else set() if self.summary.dynamic else body.deleted - _ALWAYS_BOUND
            if names:
                self.summary.deleted_reads += reads_after_deletion(body.node, names)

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

    def on_name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Store):
            self.scope.bind(node.id)
            return
        if self.guarded:
            self.probed.add(node.id)
        self.names.append((node, self.scope))

    def on_attribute(self, node: ast.Attribute) -> None:
        if isinstance(node.ctx, ast.Store):
            self.assign(node, None)
            return
        if not self.guarded:
            self.attributes.append((node, self.scope))
        if syntax.last_name(node.value) == "args" and isinstance(node.value, ast.Name | ast.Attribute):
            self.summary.args_reads.setdefault(node.attr, node.lineno)
        self.visit(node.value)

    def assign(self, target: ast.expr, value: BoundValue) -> None:
        super().assign(target, value)
        if isinstance(target, ast.Attribute):
            if not self.class_of_self(target.value):
                self.summary.set_attributes.add(target.attr)
            if syntax.last_name(target.value) == "args":
                self.summary.args_writes.add(target.attr)

    def on_annassign(self, node: ast.AnnAssign) -> None:
        self.annotations.append((node.annotation, self.scope))
        super().on_annassign(node)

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
            self.instance[1].scope.bind("__getattr__")

    def on_dict(self, node: ast.Dict) -> None:
        self.summary.repeats += repeats.in_dict(node)
        self.visit_children(node)

    def on_import(self, node: syntax.ImportNode) -> None:
        super().on_import(node)
        self.summary.imports += imports_of(node, guarded=self.guarded)

    on_importfrom = on_import

    def on_try(self, node: ast.Try | ast.TryStar) -> None:
        was_guarded = self.guarded
        self.guarded |= any(map(_survives, node.handlers))
        self.visit_all(statement for statement in node.body if isinstance(statement, syntax.ImportNode))
        self.guarded = was_guarded or any(
            syntax.last_name(each.type) == "NameError" for each in node.handlers if each.type
        )
        self.visit_all(statement for statement in node.body if not isinstance(statement, syntax.ImportNode))
        self.guarded = was_guarded
        self.visit_all([*node.handlers, *node.orelse, *node.finalbody])

    on_trystar = on_try

    def on_with(self, node: ast.With) -> None:
        """A test may make a wrong call to see it fail."""
        outer = self.expects_failure
        self.expects_failure |= any(map(_expects_a_type_error, node.items))
        self.visit_children(node)
        self.expects_failure = outer

    def on_functiondef(self, node: syntax.FunctionNode) -> None:
        annotations = [*(each.annotation for each in syntax.parameters(node.args)), node.returns]
        self.annotations += ((each, self.scope) for each in annotations if each)
        self.summary.defined_names.add(node.name)
        self.summary.repeats += repeats.in_block(node.body, options_only=True)
        self.summary.repeats += repeats.in_arguments(syntax.parameters(node.args))
        self.summary.contributed_options += syntax.contributed_options(node)
        super().on_functiondef(node)

    on_asyncfunctiondef = on_functiondef


def _reaches_a_namespace(node: ast.AST) -> bool:
    """As `sys.modules[__name__]`, `enum.global_enum` and `vars()` do, through which a module may fill itself."""
    match node:
        case ast.Attribute(attr="modules" | "global_enum") | ast.Call(func=ast.Name(id="vars" | "locals"), args=[]):
            return True
    return False


def _survives(handler: ast.ExceptHandler) -> bool:
    caught = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    catches = any(each is None or syntax.last_name(each) in _SURVIVE_A_MISSING_NAME for each in caught)
    return catches and not isinstance(handler.body[-1], ast.Raise)


def _expects_a_type_error(item: ast.withitem) -> bool:
    call = item.context_expr
    return isinstance(call, ast.Call) and "TypeError" in map(syntax.last_name, call.args)

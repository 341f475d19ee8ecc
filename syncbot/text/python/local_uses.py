"""Which variables each function, and the module, assigns and reads, and which names it deletes."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from syncbot.text.python import syntax
from syncbot.text.python.bindings import assigned_names
from syncbot.text.python.scope_walk import ScopeWalk
from syncbot.text.python.scopes import Scope

_CONTAINERS = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp)
_MAKE_A_CONTAINER = frozenset({"list", "dict", "set", "defaultdict", "OrderedDict"})
_FILL = frozenset({"append", "extend", "insert", "add", "update", "setdefault"})
_READ_EVERY_LOCAL = frozenset({"locals", "globals", "vars", "eval", "exec"})


@dataclass
class Body:
    """A function, or the module."""

    name: str
    node: ast.Module | syntax.FunctionNode
    given: set[str] = field(default_factory=set)
    """Its parameters."""
    assigned: dict[str, int] = field(default_factory=dict)
    """The first line that assigns each variable. A parameter counts as assigned."""
    borrowed: set[str] = field(default_factory=set)
    """Locals whose value others may hold too, so that filling it is a use."""
    deleted: set[str] = field(default_factory=set)


class LocalsWalk(ScopeWalk):
    def __init__(self, tree: ast.Module) -> None:
        super().__init__()
        self.bodies = [Body("", tree)]
        self._open = [self.bodies[0]]
        self._by_scope: dict[int, tuple[Scope, Body]] = {id(self.module): (self.module, self.bodies[0])}
        """The scope is kept, so that no other gets its id."""
        self._fillings: set[ast.expr] = set()

    def on_functiondef(self, node: syntax.FunctionNode) -> None:
        owner = self.current_class.node.name if self.current_class and self.scope.kind == "class" else ""
        body = Body(".".join(filter(None, (self._open[-1].name, owner, node.name))), node)
        body.assigned = {each.arg: each.lineno for each in syntax.parameters(node.args)}
        body.given, body.borrowed = set(body.assigned), set(body.assigned)
        self.bodies.append(body)
        self._open.append(body)
        super().on_functiondef(node)
        self._open.pop()

    on_asyncfunctiondef = on_functiondef

    def visit_body(self, node: syntax.FunctionNode) -> None:
        self._by_scope[id(self.scope)] = self.scope, self._open[-1]
        super().visit_body(node)

    def on_assign(self, node: ast.Assign) -> None:
        self._note_assignment(node)
        self._fillings.update(each.value for each in node.targets if isinstance(each, ast.Subscript))
        super().on_assign(node)

    def on_annassign(self, node: ast.AnnAssign) -> None:
        self._note_assignment(node)
        super().on_annassign(node)

    def _note_assignment(self, node: ast.Assign | ast.AnnAssign) -> None:
        if self.scope.kind == "class" or node.value is None:
            return
        body, names = self._open[-1], assigned_names(node)
        for name in names:
            if name not in self.scope.elsewhere:
                body.assigned.setdefault(name, node.lineno)
        if len(getattr(node, "targets", ())) > 1 or names[1:] or not _is_a_new_container(node.value):
            body.borrowed.update(names)

    def on_expr(self, node: ast.Expr) -> None:
        match node.value:
            case ast.Call(func=ast.Attribute(value=receiver, attr=method)) if method in _FILL:
                self._fillings.add(receiver)
        self.visit(node.value)

    def on_delete(self, node: ast.Delete) -> None:
        if self.scope.kind != "class":  # There, a read goes on to the scopes outside.
            names = (each for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Del))
            self._open[-1].deleted.update(each.id for each in names)
        self.visit_children(node)

    def on_excepthandler(self, node: ast.ExceptHandler | ast.MatchAs | ast.MatchStar) -> None:
        if node.name and self.scope.kind != "class":
            self._open[-1].deleted.add(node.name)
        super().on_excepthandler(node)

    def locals_of(self, reads: Iterable[tuple[ast.Name, Scope]]) -> Iterator[tuple[str, int, bool]]:
        """Each variable as `function.name` or `.name`, with its line, and whether its value is used.

        A parameter that is unused on purpose is left out: one of a stub, or one that is only deleted.
        """
        used: set[tuple[str, str]] = set()
        for node, scope in reads:
            owner = scope if node.id in _READ_EVERY_LOCAL and not scope.owner(node.id) else scope.owner(node.id)
            if id(owner) not in self._by_scope or isinstance(node.ctx, ast.Del):
                continue
            _, body = self._by_scope[id(owner)]
            if node.id in _READ_EVERY_LOCAL and node.id not in body.assigned:
                used.update((body.name, name) for name in body.assigned)
            elif node not in self._fillings or node.id in body.borrowed:
                used.add((body.name, node.id))
        for body in self.bodies:
            discarded = body.given if _is_a_stub(body.node) else body.given & body.deleted
            for name, line in body.assigned.items():
                if (is_used := (body.name, name) in used) or name not in discarded:
                    yield f"{body.name}.{name}", line, is_used


def _is_a_stub(node: ast.Module | syntax.FunctionNode) -> bool:
    code = (each for each in node.body if not (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant)))
    return all(isinstance(each, ast.Pass | ast.Raise) for each in code)


def _is_a_new_container(value: ast.expr) -> bool:
    is_made = isinstance(value, ast.Call) and isinstance(value.func, ast.Name) and value.func.id in _MAKE_A_CONTAINER
    return is_made or isinstance(value, _CONTAINERS)

"""The Python modules of the engine and of the fork, each parsed when it is first asked for."""

import ast
import os
import re
from collections.abc import Iterator, Mapping
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from syncbot.system.encoding import decode
from syncbot.text.python import syntax
from syncbot.text.python.bindings import absolute, imports_of
from syncbot.text.python.parsing import parse_python
from syncbot.text.python.scope_walk import ClassBody, ScopeWalk
from syncbot.text.python.scopes import BoundValue, Deferred, Scope
from syncbot.text.python.summary import CALL

_COMPILED = (".so", ".pyd")


class BindingStep(StrEnum):
    """How a name's value follows from an expression. A number is a step too: that item of it."""

    ANNOTATION = ":"
    LOOP = "for"
    ENTER = "with"
    APPEND = "append"
    STORE = "[]="


def module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


class ParsedModule(ScopeWalk):
    """Keeps the syntax behind each binding, which a plain walk only summarises."""

    def __init__(self, path: str, text: str, *, is_engine: bool) -> None:
        super().__init__()
        self.path, self.text, self.is_engine = path, text, is_engine
        self.name = module_name(path)
        self.declarations: dict[tuple[int, str], syntax.FunctionNode | ast.AnnAssign] = {}
        """By the id of their scope, and their name."""
        self.receivers: dict[tuple[int, str], tuple[ClassBody, bool]] = {}
        """Each `self` and `cls`: its class, and whether it is an instance."""
        self.parameters: dict[tuple[int, str], ast.expr] = {}
        """The annotation of each parameter."""
        self.parameter_owners: dict[tuple[int, str], syntax.FunctionNode] = {}
        self.function_scopes: dict[ast.AST, Scope] = {}
        self.inner_scopes: dict[ast.AST, Scope] = {}
        """That of each comprehension."""
        self.returns: dict[int, list[ast.expr]] = {}
        self.yields: dict[int, list[ast.expr]] = {}
        """Both by the id of their function's scope."""
        self.tree = parse_python(text)
        try:
            self.visit_all([self.tree])
        except RecursionError:
            self.tree = None

    def on_functiondef(self, node: syntax.FunctionNode) -> None:
        if "setter" not in syntax.decorators(node):
            self.declarations[id(self.scope), node.name] = node
        super().on_functiondef(node)

    on_asyncfunctiondef = on_functiondef

    def visit_body(self, node: syntax.FunctionNode) -> None:
        self.function_scopes[node] = self.scope
        given = [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]
        self.parameters |= {(id(self.scope), each.arg): each.annotation for each in given if each.annotation}
        self.parameter_owners |= {(id(self.scope), each.arg): node for each in given}
        decorators, owner = syntax.decorators(node), self.current_class
        if owner and owner.scope is self.scope.parent and given and "staticmethod" not in decorators:
            self.receivers[id(self.scope), given[0].arg] = owner, "classmethod" not in decorators
        super().visit_body(node)

    def on_annassign(self, node: ast.AnnAssign) -> None:
        if isinstance(node.target, ast.Name):
            self.declarations.setdefault((id(self.scope), node.target.id), node)
        super().on_annassign(node)
        if isinstance(node.target, ast.Attribute):
            self.assign(node.target, Deferred(node.annotation, self.scope, (BindingStep.ANNOTATION,)))
        if node.value and self.scope.kind != "class":
            self.assign(node.target, Deferred(node.value, self.scope))

    def assign(self, target: ast.expr, value: BoundValue) -> None:
        if not isinstance(target, ast.Tuple | ast.List) or not isinstance(value, Deferred):
            super().assign(target, value)
            return
        star = next((at for at, each in enumerate(target.elts) if isinstance(each, ast.Starred)), len(target.elts))
        for at, each in enumerate(target.elts):
            self.assign(each, value._replace(steps=(*value.steps, str(at if at < star else at - len(target.elts)))))

    def on_namedexpr(self, node: ast.NamedExpr) -> None:
        super().on_namedexpr(node)
        if owner := self.scope.owner(node.target.id):
            owner.bind(node.target.id, Deferred(node.value, self.scope))

    def on_for(self, node: ast.For | ast.AsyncFor) -> None:
        self.visit(node.iter)
        self.assign(node.target, Deferred(node.iter, self.scope, (BindingStep.LOOP,)))
        self.visit_all([*node.body, *node.orelse])

    on_asyncfor = on_for

    def on_listcomp(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> None:
        outer = self.scope
        self.visit(node.generators[0].iter)
        with self._entering("comprehension") as scope:
            self.inner_scopes[node] = scope
            for at, each in enumerate(node.generators):
                self.assign(each.target, Deferred(each.iter, scope if at else outer, (BindingStep.LOOP,)))
                self.visit_all([each.iter if at else None, *each.ifs])
            self.visit_all([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])

    on_setcomp = on_dictcomp = on_generatorexp = on_listcomp

    def on_withitem(self, node: ast.withitem) -> None:
        self.visit(node.context_expr)
        if node.optional_vars:
            self.assign(node.optional_vars, Deferred(node.context_expr, self.scope, (BindingStep.ENTER,)))

    def on_excepthandler(self, node: ast.ExceptHandler | ast.MatchAs | ast.MatchStar) -> None:
        if isinstance(node, ast.ExceptHandler) and node.name and node.type:
            self.scope.bind(node.name, Deferred(node.type, self.scope, (CALL,)))
        super().on_excepthandler(node)

    def on_return(self, node: ast.Return | ast.Yield) -> None:
        if node.value and not (isinstance(node.value, ast.Constant) and node.value.value is None):
            results = self.returns if isinstance(node, ast.Return) else self.yields
            results.setdefault(id(self.scope), []).append(node.value)
        self.visit_children(node)

    on_yield = on_return

    def imported(self, dotted: str) -> str:
        """A name that may be relative, in full."""
        return absolute(dotted, self.path)

    @cached_property
    def only_for_types(self) -> set[str]:
        """Names that it imports for a type checker, and does not have when it runs."""
        blocks = (each for each in getattr(self.tree, "body", ()) if isinstance(each, ast.If))
        statements = (
            each for block in blocks if syntax.last_name(block.test) == "TYPE_CHECKING" for each in block.body
        )
        names = (it.local_name for each in statements if isinstance(each, syntax.ImportNode) for it in imports_of(each))
        return {name for name in names if len(self.module.values.get(name, ())) == 1}

    @cached_property
    def definitions(self) -> dict[str, syntax.DefinitionNode]:
        """Its top-level functions and classes."""
        functions = (node for (scope, _), node in self.declarations.items() if scope == id(self.module))
        classes = (body.node for body in self.classes if body.scope.parent is self.module)
        return {node.name: node for node in (*functions, *classes) if not isinstance(node, ast.AnnAssign)}


class PackageFiles:
    """The modules of one release. `patched` has the text of each patched file, and None for a deleted one."""

    def __init__(self, root: Path, package: str, patched: Mapping[str, str | None] | None = None) -> None:
        self.root, self.package = root, package
        self._patched = patched or {}
        self._plain = self
        self._texts: dict[str, str] = {}
        self._parsed: dict[str, ParsedModule] = {}

    def with_patched(self, patched: Mapping[str, str | None]) -> "PackageFiles":
        files = PackageFiles(self.root, self.package, patched)
        files._plain = self
        return files

    @cached_property
    def paths(self) -> dict[str, str | None]:
        """Each module's file. A compiled module has None, and a folder without `__init__.py` the empty path."""
        found = dict(self._on_disk() if self._plain is self else self._plain.paths)
        for path, text in self._patched.items():
            if path.endswith(".py") and text is None:
                found.pop(module_name(path), None)
            elif path.endswith(".py"):
                found[module_name(path)] = path
        for name in list(found):
            while name := name.rpartition(".")[0]:
                found.setdefault(name, "")
        return found

    def _on_disk(self) -> Iterator[tuple[str, str | None]]:
        for folder, _, names in sorted(os.walk(self.root / self.package)):
            start = Path(folder).relative_to(self.root).as_posix()
            for name in sorted(names):
                if name.endswith(".py"):
                    yield module_name(f"{start}/{name}"), f"{start}/{name}"
                elif name.endswith(_COMPILED):
                    yield module_name(f"{start}/{name.partition('.')[0]}"), None

    def text(self, module: str) -> str:
        path = self.paths.get(module)
        if not path or path in self._patched:
            return self._patched.get(path or "") or ""
        if path not in self._plain._texts:
            self._plain._texts[path] = decode((self.root / path).read_bytes())
        return self._plain._texts[path]

    def parsed(self, module: str) -> ParsedModule | None:
        """None for one that is absent or compiled."""
        if (path := self.paths.get(module)) is None:
            return None
        known = self._parsed if path in self._patched or self._plain is self else self._plain._parsed
        if module not in known:
            known[module] = ParsedModule(path or module.replace(".", "/"), self.text(module), is_engine=True)
        return known[module]

    def having(self, needle: str) -> list[str]:
        """The modules with this text."""
        return [module for module in self.paths if needle in self.text(module)]

    def defining(self, name: str) -> list[str]:
        """The modules that define a name at their top level, the shortest first."""
        word = re.escape(name)
        definition = re.compile(rf"^(?:(?:class|def|async def) {word}\b|{word}(?::| =))", re.MULTILINE)
        return sorted((each for each in self.having(name) if definition.search(self.text(each))), key=len)

    @cached_property
    def class_homes(self) -> dict[str, list[str]]:
        """The modules that define a top-level class of each name."""
        homes: dict[str, list[str]] = {}
        for module in self.paths:
            for name in re.findall(r"\nclass (\w+)", f"\n{self.text(module)}"):
                homes.setdefault(name, []).append(module)
        return homes

"""Module rules in `from` imports, relative imports and attributes of an aliased module."""

import ast
import re

import libcst as cst

from syncbot.rewrite.arguments.items import cut_item
from syncbot.rewrite.draft import Changes, Draft, Mark, Splice
from syncbot.rewrite.python_outline import Outline
from syncbot.rewrite.python_unit import Unit, dotted, units
from syncbot.rules.kinds.module import Modules
from syncbot.rules.kinds.name import Names
from syncbot.text.python.outline import lines_of
from syncbot.text.python.tokens import CodeMap


def rewrite_imports(draft: Draft, modules: Modules, names: Names) -> None:
    outline, changes = Outline(draft), Changes()
    statements = (node for node in outline.statements() if isinstance(node, ast.ImportFrom))
    wanted = [outline.start_of(node.lineno) for node in statements if _is_affected(outline, node, modules)]
    for unit, _ in units(outline, wanted, whole_scope=False):
        for statement in unit.find(cst.ImportFrom):
            if draft.is_free(*unit.span(statement)):
                _FromImport(outline, unit, statement, modules, names, changes).rewrite()
    _rewrite_aliased_attributes(outline, modules, changes)
    draft.apply(changes)


def _is_affected(outline: Outline, statement: ast.ImportFrom, modules: Modules) -> bool:
    module = outline.absolute(statement)
    if statement.level and (modules.match(module) or modules.match(_own_module(outline.draft.path))):
        return True
    return any(f"{module}.{alias.name}" in modules.rules for alias in statement.names)


def _own_module(path: str) -> str:
    return path.removesuffix(".py").replace("/", ".")


class _FromImport:
    def __init__(
        self, outline: Outline, unit: Unit, node: cst.ImportFrom, modules: Modules, names: Names, changes: Changes
    ) -> None:
        self._outline = outline
        self._unit = unit
        self._node = node
        self._modules = modules
        self._names = names
        self._changes = changes
        package = outline.draft.path.split("/")[: -len(node.relative)] if node.relative else []
        self._module = ".".join([*package, *([dotted(node.module)] if node.module else [])])
        start = unit.span(node.relative[0] if node.relative else node.module or node)[0]
        self._module_span = (start, unit.span(node.module or node.relative[-1])[1])

    def rewrite(self) -> None:
        if isinstance(self._node.names, cst.ImportStar):
            self._point_to(self._modules.moved(self._module))
            return
        groups: dict[str, list[tuple[cst.ImportAlias, str]]] = {}
        for alias in self._node.names:
            module, text = self._translate(alias)
            groups.setdefault(module, []).append((alias, text))
        (module, staying), *others = groups.items()
        self._point_to(module)
        for alias, text in staying:
            if text != self._unit.source(alias):
                self._changes.splices.append(Splice(*self._unit.span(alias), text))
        for module, leaving in others:
            for alias, _ in leaving:
                self._cut(alias)
            self._add(module, ", ".join(text for _, text in leaving))

    def _translate(self, alias: cst.ImportAlias) -> tuple[str, str]:
        """The module that a name now comes from, and how to import it so that the file's references still hold."""
        name = dotted(alias.name)
        rule = self._modules.match(f"{self._module}.{name}")
        if rule is None or rule.to is None:
            if rule and (self._node.relative or rule.source.endswith(f".{name}")):
                self._changes.hold(self._module_span, rule.id, detail=f"`{name}` is imported from it")
            return self._module, self._unit.source(alias)
        path = self._modules.moved(f"{self._module}.{name}")
        self._changes.marks.append(Mark(*self._unit.span(alias), rule.id, "review" if rule.review else "changed", path))
        module, _, new = path.rpartition(".")
        local = alias.evaluated_alias or name
        is_same = self._names.in_identifier(local) == self._names.in_identifier(new) and not alias.asname
        return module, new if is_same else f"{new} as {local}"

    def _spelling(self, module: str) -> str:
        """Relative where upstream's import was, and the module is still in the file's top package."""
        package = self._modules.moved(_own_module(self._outline.draft.path)).split(".")[:-1]
        parts = module.split(".")
        if not self._node.relative or not package or package[0] != parts[0]:
            return module
        shared = next((i for i, (a, b) in enumerate(zip(package, parts, strict=False)) if a != b), None)
        shared = min(len(package), len(parts)) if shared is None else shared
        return "." * (len(package) - shared + 1) + ".".join(parts[shared:])

    def _point_to(self, module: str) -> None:
        start, end = self._module_span
        if not module:  # the name has become a top-level module
            start, end = self._unit.span(self._node)[0], self._outline.text.index("import", end)
        spelling = self._spelling(module) if module else ""
        if spelling != self._outline.text[start:end]:
            self._changes.splices.append(Splice(start, end, spelling))

    def _cut(self, alias: cst.ImportAlias) -> None:
        assert not isinstance(self._node.names, cst.ImportStar)
        index = next(i for i, other in enumerate(self._node.names) if other is alias)
        previous_end = self._unit.span(self._node.names[index - 1])[1]
        self._changes.splices.append(Splice(*cut_item(self._outline.text, *self._unit.span(alias), previous_end), ""))

    def _add(self, module: str, names: str) -> None:
        statement = f"from {self._spelling(module)} import {names}" if module else f"import {names}"
        text = self._outline.text
        start, end = self._unit.span(self._node)
        indent = text[text.rfind("\n", 0, start) + 1 : start]
        rest = re.compile(r"([ \t]*#[^\r\n]*)?(?=\r?\n|\Z)").match(text, end)
        if rest and not indent.strip():
            addition = f"{self._outline.newline}{indent}{statement}{rest[0]}"
            self._changes.splices.append(Splice(rest.end(), rest.end(), addition))
        else:
            self._changes.splices.append(Splice(end, end, f"; {statement}"))


def _rewrite_aliased_attributes(outline: Outline, modules: Modules, changes: Changes) -> None:
    """`alias.name`, where the alias is a module that stays and the name has moved out of it."""
    for local, (path, statement) in outline.bindings.items():
        if not any(source.startswith(f"{path}.") for source in modules.rules):
            continue
        code = CodeMap(outline.text)
        for use in re.finditer(rf"(?<![\w.])(?<!from ){local}((?:\.\w+)+)", outline.text):
            rule = modules.match(path + use[1])
            if rule is None or not rule.source.startswith(f"{path}.") or not code.is_code(use.start()):
                continue
            if rule.to is None:
                changes.hold(use.span(), rule.id)
                continue
            package = rule.to.partition(".")[0]
            if outline.is_taken(package, package):
                changes.hold(use.span(), rule.id, detail=f"`{package}` means something else in this file")
                continue
            changes.replace(use.span(), modules.moved(path + use[1]), rule.id, rule.review)
            start = outline.start_of(statement.lineno)
            after = outline.start_of(lines_of(statement).stop)
            indent = outline.text[start : start + statement.col_offset]
            changes.splices.append(
                Splice(after, after, f"{indent}import {rule.to.rpartition('.')[0] or rule.to}{outline.newline}")
            )

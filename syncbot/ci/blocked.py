"""Finds the gap that stops a test, also where the gap does not name the test."""

import ast
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from syncbot.ci.upstream_list import CiTest
from syncbot.fork.ledger_renames import Renames
from syncbot.fork.state import ForkState
from syncbot.formats import documents
from syncbot.ledgers.gaps import Gap, Gaps
from syncbot.rules.kinds.module import ModuleRule
from syncbot.system.shipped import shipped
from syncbot.text.shell.scripts import without_comments
from syncbot.text.source import SourceFile


class GapSign(documents.Record, kw_only=True):
    gap: str
    all_of: list[str]
    """Patterns. A test that has each of them in its strings or arguments meets the gap."""


class _GapSigns(documents.Record, kw_only=True):
    version: int
    signs: list[GapSign]


class GapFinder:
    def __init__(self, state: ForkState, renames: Renames) -> None:
        self._state = state
        self._renames = renames
        self._gaps = [gap for gap in state.ledgers.read(Gaps).walk() if gap.is_blocking]

    def named(self, test: CiTest) -> Gap | None:
        """The gap that lists it, or for which a rule keeps it out of the fork."""
        file, rules = self._state.mirror.files.get(test.path), self._state.fork.rules.rules
        is_excluded = file and not file.is_in_fork and test.path not in self._state.files
        for_rule = next((rule.gap for rule in rules if file and is_excluded and rule.id == file.rule), None)
        listing = (gap for gap in self._gaps if test.path in self._renames.matching_each(gap.tests))
        return next(listing, None) or next((gap for gap in self._gaps if gap.id == for_rule), None)

    def met(self, test: CiTest) -> tuple[Gap, str] | None:
        """An open gap that its text runs into, and how."""
        if test.path not in self._state.files:
            return None
        if test.path in self._importers:
            return self._importers[test.path]
        # A test without a GPU starts no engine. It names a flag only to see it parsed.
        if test.gpus and self._signs:
            text = "\n".join([test.arguments, *map(_strings, self._with_helpers(test.path))])
            for gap, patterns in self._signs:
                if all(found := [re.search(pattern, text) for pattern in patterns]):
                    return gap, f"it has {' and '.join(match[0].strip() for match in found if match)}"
        return None

    @cached_property
    def _open(self) -> dict[str, Gap]:
        return {gap.id: gap for gap in self._gaps if gap.status == "open"}

    @cached_property
    def _signs(self) -> list[tuple[Gap, list[str]]]:
        """The shipped ones tell what the runtime refuses. A port by hand may have the same gaps, but other code."""
        file = shipped("rules", "implied", "gap-signs.yaml")
        known = documents.load(file, _GapSigns).signs if self._state.fork.is_on_the_runtime else []
        flags = [(gap, flag) for gap in self._open.values() for flag in gap.flags]
        signs = [(self._open[sign.gap], sign.all_of) for sign in known if sign.gap in self._open]
        return signs + [(gap, [rf"(?<![\w-]){re.escape(flag)}(?![\w-])"]) for gap, flag in flags]

    def _with_helpers(self, path: str) -> list[SourceFile]:
        """The test, and the other tests that it imports."""
        files, paths = self._state.files, [path]
        for each in paths:
            others = (other for other in self._imported_files(files[each]) if other not in paths)
            paths += (other for other in others if posixpath.dirname(other) == posixpath.dirname(path))
        return [files[each] for each in paths]

    def _imported_files(self, file: SourceFile) -> Iterator[str]:
        for module in _imports(file):
            for top in ("", "src", posixpath.dirname(file.path)):
                stem = posixpath.join(top, module.replace(".", "/"))
                yield from (path for path in (f"{stem}.py", f"{stem}/__init__.py") if path in self._state.files)

    @cached_property
    def _importers(self) -> dict[str, tuple[Gap, str]]:
        """The files that cannot be imported: a rule has pointed one of their imports, at any depth, to a gap."""
        rules = [rule for rule in self._state.fork.rules.rules if isinstance(rule, ModuleRule)]
        modules = {
            rule.to or rule.source: self._open[rule.gap] for rule in rules if rule.gap in self._open and rule.gap
        }
        files = [file for path, file in self._state.files.items() if modules and path.endswith(".py")]
        found = {
            file.path: (gap, f"{file.path} imports {module}")
            for module, gap in modules.items()
            for file in files
            if module.rpartition(".")[2].encode() in file.data and module in _imports(file)
        }
        waiting = list(found)
        for path in waiting:
            name = posixpath.basename(path.removesuffix(".py").removesuffix("/__init__")).encode()
            for file in files:
                if file.path not in found and name in file.data and path in self._imported_files(file):
                    found[file.path] = found[path]
                    waiting.append(file.path)
        return found


def _imports(file: SourceFile) -> set[str]:
    """Each module, with its packages, that is loaded with the file. One in a function, `try` or `if` may never be."""
    names: list[str] = []
    for node in file.syntax.body if file.syntax else ():
        if isinstance(node, ast.Import):
            names += (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = file.path.split("/")[: -node.level] if node.level else []
            names += (".".join(filter(None, [*package, node.module, alias.name])) for alias in node.names)
    return {name.rsplit(".", cut)[0] for name in names for cut in range(name.count(".") + 1)}


def _strings(file: SourceFile) -> str:
    """Without comments, docstrings and what is asserted."""
    if file.syntax is None:
        return without_comments(file.text)
    texts, nodes = [], list[ast.AST]([file.syntax])
    while nodes:
        node = nodes.pop()
        if isinstance(node, ast.Constant):
            texts.append(str(node.value))
        elif not (
            isinstance(node, ast.Assert) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        ):
            children = list(ast.iter_child_nodes(node))
            nodes += sorted(children, key=lambda it: (getattr(it, "lineno", 0), getattr(it, "col_offset", 0)))[::-1]
    return " ".join(texts)

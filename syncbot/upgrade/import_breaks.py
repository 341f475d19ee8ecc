"""Imports, `-m` modules, dotted paths and file paths that lead into the engine, and lead nowhere after the move."""

import ast
import re
from collections.abc import Iterable, Iterator

from syncbot.audit.checks.engine_imports import EngineReference
from syncbot.audit.engine.usage import usage_at
from syncbot.text.python.bindings import imports_of
from syncbot.text.python.summary import Import
from syncbot.text.source import SourceFile
from syncbot.upgrade.fork_modules import ForkModule
from syncbot.upgrade.line_edits import LineEdit
from syncbot.upgrade.python_modules import module_name
from syncbot.upgrade.report import EngineBreak
from syncbot.upgrade.successors import Successors
from syncbot.upgrade.tracing import AbsentName
from syncbot.upgrade.views import ReleaseView


class ImportBreaks:
    def __init__(self, before: ReleaseView, after: ReleaseView, successors: Successors) -> None:
        self._before, self._after, self._successors = before, after, successors
        self.moved: dict[str, str] = {}
        """The successor of each path that is gone."""
        self.mends: list[tuple[LineEdit, list[EngineBreak]]] = []
        """Each rewrite of an import whose names have all moved to one module for certain, with what it mends."""

    def in_statements(self, module: ForkModule) -> Iterator[EngineBreak]:
        """An import is not broken if another in its scope, as in the other branch of a `try`, gives the same name."""
        sites = [(site, each) for site in module.imports for each in imports_of(site.node) if self._is_engines(each)]
        working = {
            (id(site.scope), each.local_name)
            for site, each in sites
            if each.dotted != each.module or each.alias
            if not _missing(self._after, each)
        }
        for site in module.imports:
            found = []
            for each in filter(self._is_engines, imports_of(site.node)):
                missing = _missing(self._after, each)
                if missing and not _missing(self._before, each) and (id(site.scope), each.local_name) not in working:
                    found.append(
                        self._break(module.path, each.line, each.dotted, missing, is_certain=not site.is_guarded)
                    )
                    found[-1].guarded = site.is_guarded
            if found and len(found) == len(site.node.names):
                self._offer_mend(module, site.node, found)
            yield from found

    def in_text(self, references: Iterable[tuple[SourceFile, EngineReference]]) -> Iterator[EngineBreak]:
        for file, use in references:
            missing, was_missing = (_gone(view, use.dotted, use.is_module) for view in (self._after, self._before))
            if missing and not was_missing and self._before.tracer.is_engines(use.dotted):
                yield self._break(file.path, use.line, use.dotted, missing, is_certain=use.severity == "error")
            elif _is_run(file, use) and _runs(self._before, use.dotted) and not _runs(self._after, use.dotted):
                yield EngineBreak(
                    kind="import",
                    severity="error" if use.severity == "error" else "warning",
                    path=file.path,
                    line=use.line,
                    subject=use.dotted,
                    message=f"`python -m {use.dotted}` starts nothing in {self._after.title}",
                )

    def in_file_paths(self, files: Iterable[SourceFile]) -> Iterator[EngineBreak]:
        """A script may edit or copy a file of the installed engine."""
        package = self._before.files.package
        for file in (each for each in files if each.language != "patch" and f"{package}/" in each.text):
            for match in re.finditer(rf"(?<![\w.-])(?=({re.escape(package)}(?:/\w+)+\.py)\b)", file.text):
                name, place = module_name(match[1]), usage_at(file, *match.span(1))
                is_a_link = re.search(r"://\S*$", file.text[max(0, match.start() - 200) : match.start()])
                if name in self._before.files.paths and name not in self._after.files.paths and not is_a_link:
                    found = self._break(file.path, file.line_at(match.start()), name, name, is_certain=place == "code")
                    found.subject, found.message = match[1], f"{self._after.title} has no file `{match[1]}`"
                    found.successor = self._after.files.paths.get(found.successor or "")
                    yield found

    def _is_engines(self, each: Import) -> bool:
        return self._before.tracer.is_engines(each.module)

    def _break(self, path: str, line: int, dotted: str, missing: str, *, is_certain: bool) -> EngineBreak:
        if successor := self._successors.of(dotted):
            self.moved[dotted] = successor.dotted
        cause = "" if missing == dotted else f": there is no `{missing}`"
        return EngineBreak(
            kind="import",
            severity="error" if is_certain else "warning",
            path=path,
            line=line,
            subject=dotted,
            message=f"`{dotted}` does not exist in {self._after.title}{cause}",
            successor=successor.dotted if successor else None,
        )

    def _offer_mend(self, module: ForkModule, node: ast.Import | ast.ImportFrom, found: list[EngineBreak]) -> None:
        successors = [self._successors.of(each.subject) for each in found]
        if not isinstance(node, ast.ImportFrom) or not all(each and each.is_sure for each in successors):
            return
        homes = {each.dotted.rpartition(".")[0] for each in successors if each}
        keeps_names = [each.dotted.rpartition(".")[2] for each in successors if each] == [
            each.name for each in node.names
        ]
        line = module.text.split("\n")[node.lineno - 1]
        written = list(re.finditer(rf"\bfrom +({re.escape(node.module or '')}) ", line))
        if len(homes) == 1 and keeps_names and len(written) == 1:
            self.mends.append((LineEdit.at(module.path, node.lineno, line, written[0].span(1), homes.pop()), found))


def _missing(view: ReleaseView, each: Import) -> str | None:
    return _gone(view, each.module, is_module=True) or (_gone(view, each.dotted, False) if each.name else None)


def _gone(view: ReleaseView, dotted: str, is_module: bool) -> str | None:
    """The shortest start of a path that the release lacks."""
    if is_module:
        parts = dotted.split(".")
        starts = (".".join(parts[:length]) for length in range(1, len(parts) + 1))
        return next((each for each in starts if each not in view.files.paths), None)
    found = view.tracer.dotted(dotted)
    return found.dotted if isinstance(found, AbsentName) else None


def _is_run(file: SourceFile, use: EngineReference) -> bool:
    return use.is_module and "-m" in "".join(file.lines[max(0, use.line - 2) : use.line])


def _runs(view: ReleaseView, module: str) -> bool:
    return f"{module}.__main__" in view.files.paths or "__main__" in view.files.text(module)

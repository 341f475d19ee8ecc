"""Names that nothing binds, as when a resolution drops an import."""

import ast
import re
from collections.abc import Iterator

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.audit.python.modules import Module, is_stub
from syncbot.audit.python.project import Missing, Project
from syncbot.formats.finding import Finding, Severity
from syncbot.text.python.summary import ModuleSummary
from syncbot.text.source import SourceFile
from syncbot.text.wording import suggestion

REPORTS = {"undefined-name": "A name is read that no scope, import or builtin binds."}

_BUILT_INTO_STUBS = frozenset({"ellipsis", "function"})
_WAIVER = re.compile(r"# *noqa: *(?:\w+, *)*F82[12]\b")


def check(context: Context) -> Iterator[Finding]:
    project = context.shared(Project)
    for path, summary in project.reported(with_stubs=True):
        for name, (line, severity, where) in _unbound(path, summary).items():
            if _is_undefined(project, path, summary, name) and not _is_meant(context.fork[path], line):
                message = f"`{name}`{where} is not defined{suggestion(name, summary.bindings)}"
                yield Finding(
                    check="undefined-name", severity=severity, path=path, line=line, message=message, subject=name
                )


def _unbound(path: str, summary: ModuleSummary) -> dict[str, tuple[int, Severity, str]]:
    """The gravest use of each name. A quoted annotation fails only when a tool evaluates it."""
    kinds: list[tuple[dict[str, int], Severity, str]] = [
        (summary.unbound_in_quotes, "warning", " in a quoted annotation"),
        ({} if is_stub(path) else summary.unbound_exports, "error", " in `__all__`"),
        (summary.unbound, "error", ""),
    ]
    return {name: (line, severity, where) for lines, severity, where in kinds for name, line in lines.items()}


def _is_meant(file: SourceFile, line: int) -> bool:
    """The line tells linters so, or the file is a list of names for a tool, such as vulture, and never runs."""
    if any(map(_WAIVER.search, file.lines[line - 1 : line])):
        return True
    body = file.syntax.body if file.syntax else []
    is_a_list = all(isinstance(each, ast.Expr) and isinstance(each.value, ast.Name | ast.Attribute) for each in body)
    return is_a_list and len(body) > 1


def _is_undefined(project: Project, path: str, summary: ModuleSummary, name: str) -> bool:
    if not is_stub(path):
        return isinstance(project.step(Module(path), name), Missing)
    sees_submodules = path.endswith("__init__.pyi") and any(name in each.module.split(".") for each in summary.imports)
    return not (summary.star_imports or summary.dynamic or sees_submodules or name in _BUILT_INTO_STUBS)


CHECK = Check(check, REPORTS, fast=True, inheritable=True)

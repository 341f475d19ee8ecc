"""Imports, `-m` modules and dotted paths that name something the engine's packages do not have."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from syncbot.audit.check import Check
from syncbot.audit.engine.context import EngineContext, engine_check, remedy
from syncbot.audit.engine.usage import severity_at, usage_at
from syncbot.engine.modules import missing_part
from syncbot.formats.finding import Finding, Severity
from syncbot.text.python.summarize import summarize_module
from syncbot.text.python.summary import ModuleSummary
from syncbot.text.source import SourceFile

UNKNOWN_MODULE = "unknown-engine-module"
REPORTS = {UNKNOWN_MODULE: "An import, a `-m` module or a dotted path that the engine's packages do not have."}

_FILE_OR_HOST = re.compile(r"\.(?:py|sh|md|json|ya?ml|txt|log|patch|html|io|com|org|ai|git)$")


class EngineReference(NamedTuple):
    dotted: str
    line: int
    severity: Severity
    is_module: bool = False
    """The whole of it must be a module, and not a name inside one."""


@engine_check
def check(engine: EngineContext) -> Iterator[Finding]:
    for file, use in references(engine):
        yield from _resolve(engine, file, use)


def references(engine: EngineContext) -> Iterator[tuple[SourceFile, EngineReference]]:
    """Each place that names a module of the engine, or something in one."""
    packages = [name for name in engine.surface.modules if "." not in name]
    for file in engine.files_with(*(text for name in packages for text in (f"{name}.", f"from {name} "))):
        imports = list(_imports(engine, file, packages))
        lines = {use.line for use in imports}
        for use in [*imports, *(each for each in _dotted_paths(file, packages) if each.line not in lines)]:
            yield file, use


def _imports(engine: EngineContext, file: SourceFile, packages: list[str]) -> Iterator[EngineReference]:
    summary = engine.context.cached(file, summarize_module, ModuleSummary) if file.language == "python" else None
    if summary and summary.readable:
        for each in summary.imports:
            if each.module.partition(".")[0] in packages:
                severity: Severity = "warning" if each.guarded else "error"
                yield EngineReference(each.dotted, each.line, severity, is_module=each.name is None)
        return
    statement = rf"\bfrom ((?:{'|'.join(packages)})(?:\.\w+)*) import (?:\(([^)]*)\)|(\w+(?:(?: as \w+)?, \w+)*))"
    for match in re.finditer(statement, file.text):
        place = usage_at(file, *match.span())
        names = re.findall(r"(\w+)(?: as \w+)?", re.sub(r"#.*", "", match[2] or match[3] or ""))
        for name in names if place != "denial" else ():
            yield EngineReference(f"{match[1]}.{name}", file.line_at(match.start()), severity_at(place))


def _dotted_paths(file: SourceFile, packages: list[str]) -> Iterator[EngineReference]:
    for match in re.finditer(rf"(?:{'|'.join(packages)})(?:\.[A-Za-z_]\w*)+(?![\w/*{{-]|\.[*{{])", file.text):
        before = file.text[max(0, match.start() - 80) : match.start()]
        if re.search(r"[\w./@$-]$", before) or _FILE_OR_HOST.search(match[0]):
            continue
        is_run = re.search(r"""(?:-m(?:\s|\\)+|"-m",\s*"|'-m',\s*'|\bimport )$""", before) is not None
        place = usage_at(file, *match.span())
        if place != "denial" and (is_run or match[0].count(".") > 1):
            yield EngineReference(
                match[0], file.line_at(match.start()), severity_at(place) if is_run else "warning", is_run
            )


def _resolve(engine: EngineContext, file: SourceFile, use: EngineReference) -> Iterator[Finding]:
    missing = missing_part(engine.surface.modules, use.dotted, is_module=use.is_module)
    if missing:
        cause = "" if missing == use.dotted else f": there is no `{missing}`"
        message = f"`{use.dotted}` does not exist in {engine.surface.title}{cause}{_hint(engine, use)}"
        advice = engine.hints.modules.get(use.dotted) if use.is_module else None
        replacement = advice.replacement if advice else None
        yield engine.finding(
            UNKNOWN_MODULE,
            severity=use.severity,
            place=(file.path, use.line),
            subject=use.dotted,
            message=message,
            replacement=replacement,
        )


def _hint(engine: EngineContext, use: EngineReference) -> str:
    parent, _, last = use.dotted.rpartition(".")
    modules = engine.surface.modules
    advice = engine.hints.for_module(use.dotted)
    homes = [module for module, names in modules.items() if names and last in names and last in names.split()]
    if homes and not use.is_module and advice is None:
        namesakes = [each for each in homes if each.rpartition(".")[2] == parent.rpartition(".")[2]]
        return f"; `{last}` is in `{min(namesakes or homes, key=len)}`"
    siblings = [name for name in modules if name.rpartition(".")[0] == parent or name.endswith(f".{last}")]
    siblings += [f"{parent}.{name}" for name in (modules.get(parent) or "").split()]
    return remedy(use.dotted, advice, siblings)


CHECK = Check(check, REPORTS, fast=True, needs_engine=True)

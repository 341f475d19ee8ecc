"""Imports, attribute reads and dotted paths in text that name a module or name the project does not have."""

import re
from collections.abc import Iterator
from itertools import groupby

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.audit.paths import is_ignored
from syncbot.audit.python.modules import Absent, Module, is_stub
from syncbot.audit.python.project import Missing, Project, Referent, is_test
from syncbot.formats.finding import Finding, Severity
from syncbot.text.python.summary import Import
from syncbot.text.source import SourceFile
from syncbot.text.wording import listing, suggestion

REPORTS = {
    "missing-module": "An import names a module of this project that the fork does not have.",
    "missing-name": "An import or an attribute names something that its module does not define.",
    "dead-dotted-path": "A dotted path in a string, script or page, such as a plug-in's, leads nowhere.",
}

_DOTTED = re.compile(r"(?<![\w./@$-])[a-z_]\w*(?:\.[A-Za-z_]\w*){2,}(?![\w/*{<-])|(?<=-m )[a-z_]\w*\.\w+(?![\w./-])")
_MAY_CITE = re.compile(r"""['"]|path |-m """)
_FILE_SUFFIXES = frozenset({"py", "sh", "md", "json", "jsonl", "yaml", "yml", "txt", "patch", "html", "io", "com"})
_PLACEHOLDER = re.compile(r"(?:^|[._])(?:my|your|xxx|foo|some|path\.to)(?:$|[._])")


def check(context: Context) -> Iterator[Finding]:
    project = context.shared(Project)
    reported: set[tuple[str, int]] = set()
    for path, summary in project.reported():
        findings = [*_imports(context, path, summary.imports), *_attributes(project, path)]
        reported.update((path, each.line) for each in summary.imports)
        reported.update((path, finding.line) for finding in findings if finding.line)
        yield from findings
    for file in context.files("python", "shell", "markdown", "rst", "yaml", "toml"):
        if not is_stub(file.path):
            yield from (each for each in _dotted_paths(context, file) if (each.path, each.line) not in reported)


def _imports(context: Context, path: str, imports: list[Import]) -> Iterator[Finding]:
    project = context.shared(Project)
    for (name, guarded), group in groupby(imports, key=lambda each: (each.module, each.guarded)):
        statement = list(group)
        severity: Severity = "warning" if guarded else "error"
        module = project.finder.find(path, name)
        if isinstance(module, Absent) and _is_generated(context, f"{module.stem}.py"):
            continue
        if isinstance(module, Absent):
            yield Finding(
                check="missing-module",
                severity=severity,
                path=path,
                line=statement[0].line,
                message=_absence(context, module, statement),
                subject=name,
            )
        elif module:
            for each in statement:
                if each.name and isinstance(project.step(module, each.name), Missing):
                    message = f"imports `{each.name}`, which {_lacks(project, module, each.name)}"
                    yield Finding(
                        check="missing-name",
                        severity=severity,
                        path=path,
                        line=each.line,
                        message=message,
                        subject=each.name,
                    )


def _is_generated(context: Context, path: str) -> bool:
    """Git ignores a module that the build writes, such as one with the version."""
    return path not in context.earlier and is_ignored(context, path) and not any(path in tree for tree in context.past)


def _absence(context: Context, module: Absent, statement: list[Import]) -> str:
    names = [each.name for each in statement if each.name]
    imported = f"{listing(names)} from " if names else ""
    upstream_has = f"{module.stem}.py" in context.mirror or module.stem in context.mirror.folders
    reason = "upstream has it, but the fork does not carry it" if upstream_has else f"there is no {module.stem}.py"
    return f"imports {imported}`{statement[0].module}`: {reason}"


def _lacks(project: Project, module: Module, name: str) -> str:
    known = project.modules[module.path].bindings
    homes = [
        path
        for path, summary in project.modules.about(name)
        if name in summary.defined_names and name in summary.bindings and path.endswith(".py")
    ]
    hint = f"; it is in {homes[0]}" if len(homes) == 1 else suggestion(name, known)
    return f"{module.path} does not define{hint}"


def _attributes(project: Project, path: str) -> Iterator[Finding]:
    summary = project.modules[path]
    settled = summary.set_attributes | {each.name for each in summary.imports} | summary.unbound.keys()
    for use in summary.uses:
        target = project.resolve(path, use.target)
        if isinstance(target, Missing) and isinstance(target.owner, Module) and target.name not in settled:
            settled.add(target.name)
            message = f"uses `{target.name}`, which {_lacks(project, target.owner, target.name)}"
            yield Finding(
                check="missing-name", severity="error", path=path, line=use.line, message=message, subject=target.name
            )


def dotted_names(file: SourceFile) -> dict[str, int]:
    """The first line of each thing that looks like a dotted path."""
    found: dict[str, int] = {}
    for number, line in enumerate(file.lines, 1):
        may_have_one = line.count(".") > 1 or "-m " in line
        if may_have_one and "getLogger" not in line and (file.language != "python" or _MAY_CITE.search(line)):
            for match in _DOTTED.finditer(line):
                if file.language != "python" or line[: match.start()].rstrip("`").endswith(("'", '"', "path ", "-m ")):
                    found.setdefault(match[0], number)
    return found


def _dotted_paths(context: Context, file: SourceFile) -> Iterator[Finding]:
    project = context.shared(Project)
    for dotted, line in context.cached(file, dotted_names, dict[str, int]).items():
        parts = dotted.split(".")
        if parts[-1] in _FILE_SUFFIXES or _PLACEHOLDER.search(dotted) or project.finder.find("", dotted) is None:
            continue
        top = project.finder.submodule(Module("__init__.py"), parts[0]) or project.finder.find("", parts[0])
        target: Referent = top if isinstance(top, Module) else None
        for part in parts[1:]:
            target = project.step(target, part) if isinstance(target, Module) else target
        if isinstance(target, Missing) and isinstance(target.owner, Module):
            if target.owner == top and is_test(file.path):  # A made-up path, as tests use for sample settings.
                continue
            message = f"`{dotted}` names `{target.name}`, which {_lacks(project, target.owner, target.name)}"
            yield Finding(
                check="dead-dotted-path", severity="warning", path=file.path, line=line, message=message, subject=dotted
            )


CHECK = Check(check, REPORTS, fast=True, inheritable=True)

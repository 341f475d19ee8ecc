"""Values that are still computed, after the code that took them was lost."""

import posixpath
import re
from collections.abc import Iterator

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.formats.finding import Finding, Severity
from syncbot.text.python.summarize import summarize_module
from syncbot.text.python.summary import ModuleSummary, ValueUses
from syncbot.text.shell.assignments import variable_uses
from syncbot.text.source import SourceFile

REPORTS = {"unused-value": "A variable or parameter is no longer read, although upstream or the earlier fork read it."}


def check(context: Context) -> Iterator[Finding]:
    for file in context.files("python", "shell"):
        uses = _uses(context, file)
        for key, line in uses.unread.items():
            function, _, name = key.rpartition(".")
            if name.startswith("_") or name in ("self", "cls") or not (reader := _reader(context, file, key)):
                continue
            if function or not _is_read_by_another_file(context, file, name):
                message = f"{f'`{function}`' if function else 'the file'} has `{name}` but never reads it; {reader}"
                # A rewrite for another engine keeps upstream's signatures, for the sake of the callers.
                severity: Severity = (
                    "note" if key in uses.parameters and context.lineage.is_rewritten(file.path) else "warning"
                )
                yield Finding(
                    check="unused-value", severity=severity, path=file.path, line=line, message=message, subject=name
                )


def _reader(context: Context, file: SourceFile, key: str) -> str | None:
    lineage, path = context.lineage, file.path
    if path in context.mirror and key in _uses(context, context.mirror[path]).read:
        return "upstream does"
    if lineage.is_ported(path) and (original := lineage.originals.get(lineage.upstream_path(path))):
        read = _uses(context, original).read
        if key in read or key in map(lineage.names.in_identifier, read):
            return "upstream does, in text that a rule changed"
    return "it did before the merge" if not context.mirror.holds(file) and _was_read(context, path, key) else None


def _was_read(context: Context, path: str, key: str) -> bool:
    """The history ledger has only the name, so an earlier version, if there is one, says in which function."""
    if path in context.earlier:
        return key in _uses(context, context.earlier[path]).read
    if (path, key.rpartition(".")[2]) not in context.unread:
        return False
    versions = [tree[path] for tree in context.past if path in tree and tree[path].language == "python"]
    return bool(context.lacking) or not versions or any(key in _uses(context, each).read for each in versions)


def _uses(context: Context, file: SourceFile) -> ValueUses:
    if file.language == "python":
        return context.cached(file, summarize_module, ModuleSummary).local_uses
    return context.cached(file, shell_uses, ValueUses)


def shell_uses(file: SourceFile) -> ValueUses:
    return ValueUses.of((name, file.line_at(start), is_read) for name, start, is_read in variable_uses(file.text))


def _is_read_by_another_file(context: Context, file: SourceFile, name: str) -> bool:
    """A module's variable can be imported. A script shares its own with those that it sources or is sourced by."""
    if file.language == "python":
        module = posixpath.basename(file.path.removesuffix("/__init__.py")).removesuffix(".py")
        others = (other for other in context.fork.written_in("python") if other.path != file.path)
        is_exported = re.search(rf"""["']{name}["']""", file.text) is not None
        return is_exported or any(name in other.text and {name, module} <= other.words for other in others)
    return any(
        posixpath.basename(other.path) in file.text or posixpath.basename(file.path) in other.text
        for other in context.fork.written_in("shell")
        if other.path != file.path and (f"${name}" in other.text or f"${{{name}" in other.text)
        if name not in _uses(context, other).read
    )


CHECK = Check(check, REPORTS, fast=True)

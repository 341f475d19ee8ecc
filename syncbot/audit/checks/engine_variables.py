"""Environment variables with the engine's prefix that are set for a reader which does not exist."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from syncbot.audit.check import Check
from syncbot.audit.engine.context import EngineContext, engine_check, remedy
from syncbot.audit.engine.usage import line_before, usage_at
from syncbot.audit.python.project import is_test
from syncbot.formats.finding import Finding
from syncbot.text.source import SourceFile

UNKNOWN_VARIABLE = "unknown-engine-variable"
UNUSED_VARIABLE = "unused-engine-variable"
REPORTS = {
    UNKNOWN_VARIABLE: "A variable with the engine's prefix that neither the engine nor the fork reads.",
    UNUSED_VARIABLE: "A variable that the engine declares and never uses.",
}

_QUOTE = r"""\\?["']"""
_SETS_BEFORE = re.compile(rf"(?:\bexport |\bENV |\benv |(?<!\w)-e |--env[ =]|(?:setdefault|setenv|putenv)\({_QUOTE})$")
_SETS_AFTER = re.compile(rf"{_QUOTE}(?:: |\] = )|=(?:\"[^\"]*\"|[^\s(\"]*) +[\w\\./]")
_PAGES = ("markdown", "rst")
_Role = Literal["sets", "reads", "mentions"]


class VariableMention(NamedTuple):
    file: SourceFile
    line: int
    role: _Role


@engine_check
def check(engine: EngineContext) -> Iterator[Finding]:
    found = variable_mentions(engine, engine.config.variable_prefixes)
    # Code that names a stem such as `APP_SCRIPT_` builds the rest of the name.
    stems = tuple(name for name in found if name.endswith("_") and any(each.role == "reads" for each in found[name]))
    stems += tuple(engine.config.plugin_variable_prefixes)
    known = set(engine.surface.variables) - set(engine.surface.unread_variables)
    for name, occurrences in found.items():
        if name not in known and not name.endswith("_") and not name.startswith(stems):
            yield from _unread(engine, name, occurrences)


def variable_mentions(engine: EngineContext, prefixes: list[str]) -> dict[str, list[VariableMention]]:
    """Patches count as readers, whichever project they are for."""
    found = defaultdict(list)
    for file in engine.context.fork.written_in():
        if any(prefix in file.text for prefix in prefixes):
            for name, line, role in engine.context.derived(_mentions, list[tuple[str, int, _Role]], file, *prefixes):
                found[name].append(VariableMention(file, line, role))
    return found


def _mentions(file: SourceFile, *prefixes: str) -> list[tuple[str, int, _Role]]:
    matches = re.finditer(rf"(?:{'|'.join(map(re.escape, prefixes))})[A-Z0-9]\w*", file.text)
    return [(match[0], each.line, each.role) for match in matches if (each := _classify(file, match))]


def _classify(file: SourceFile, match: re.Match[str]) -> VariableMention | None:
    text, (start, end) = file.text, match.span()
    before = line_before(file, start)
    after = text[end : end + 200].partition("\n")[0]
    if re.search(r"\w$", before) or not match[0].isupper():
        return None
    line = file.line_at(start)
    place = "code" if file.language == "patch" else usage_at(file, start, end)
    if place != "code":
        return VariableMention(file, line, "mentions") if place == "mention" and file.language in _PAGES else None
    if file.language != "patch" and _is_set(file, before, after):
        return VariableMention(file, line, "sets")
    if match[0] in before or after.startswith("="):  # Hands its own value on, or is a script's local variable.
        return None
    return VariableMention(file, line, "reads")


def _is_set(file: SourceFile, before: str, after: str) -> bool:
    if _SETS_BEFORE.search(before) or _SETS_AFTER.match(after):
        return not before.endswith(("$", "${"))
    return file.language == "yaml" and after.startswith(": ") and not before.strip(" -")


def _unread(engine: EngineContext, name: str, occurrences: list[VariableMention]) -> Iterator[Finding]:
    """Once a file, where it is first set. What a page reads counts only for that page."""
    readers = {each.file.path for each in occurrences if each.role == "reads"}
    if any(engine.context.fork[path].language not in _PAGES for path in readers):
        return
    reported = {file.path for file in engine.files_with(name)}
    firsts: dict[str, VariableMention] = {}
    for each in sorted(occurrences, key=lambda each: each.role != "sets"):
        if each.file.path in reported - readers and not is_test_input(each):
            firsts.setdefault(each.file.path, each)
    yield from (_report(engine, name, each) for each in firsts.values())


def is_test_input(occurrence: VariableMention) -> bool:
    """A unit test sets a variable to see that the code under test passes it on, or ignores it."""
    return is_test(occurrence.file.path) and "setenv" in occurrence.file.lines[occurrence.line - 1]


def _report(engine: EngineContext, name: str, occurrence: VariableMention) -> Finding:
    surface, place = engine.surface, (occurrence.file.path, occurrence.line)
    if name in surface.unread_variables:
        message = f"{surface.title} declares `{name}` but never uses it, so setting it does nothing"
        return engine.finding(UNUSED_VARIABLE, severity="warning", place=place, subject=name, message=message)
    prefix = next(each for each in engine.config.variable_prefixes if name.startswith(each))
    hint = remedy(name, engine.hints.for_variable(name), surface.variables, prefix)
    message = f"neither {surface.title} nor the fork reads `{name}`{hint}"
    return engine.finding(
        UNKNOWN_VARIABLE,
        severity="error" if occurrence.role == "sets" else "warning",
        place=place,
        subject=name,
        message=message,
    )


CHECK = Check(check, REPORTS, fast=True, needs_engine=True)

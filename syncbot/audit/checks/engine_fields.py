"""Override keys, config keys and attributes that the engine's programs do not have."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from syncbot.audit.check import Check
from syncbot.audit.engine import entries
from syncbot.audit.engine.context import EngineContext, engine_check
from syncbot.audit.engine.entries import UNKNOWN_FIELD, EntryChecker, MappingEntry, parse_entries
from syncbot.audit.engine.mappings import FunctionMappings, needle_of, scopes
from syncbot.audit.python.project import is_test
from syncbot.engine.config import OverridesConfig, ProgramConfig
from syncbot.engine.surface import Setting
from syncbot.formats.finding import Finding
from syncbot.text.python.summarize import summarize_module
from syncbot.text.python.summary import ModuleSummary
from syncbot.text.source import SourceFile

REPORTS = entries.REPORTS

_FLOW_MAPPING = re.compile(r"\{.*\}")


@engine_check
def check(engine: EngineContext) -> Iterator[Finding]:
    for name, config, program in engine.programs():
        fields = dict.fromkeys(config.own_fields, Setting()) | program.fields
        for overrides in config.overrides:
            for file in engine.files_with(f"{overrides.key}:"):
                found = [entry for block in _yaml_blocks(file, overrides) for entry in block]
                yield from EntryChecker(engine, file.path, "error").fields(found, fields, engine.title(name))
                yield from _refused(engine, file, found, config)
        needles = [needle_of(glob) for glob in config.holders] + [f'"{each.key}":' for each in config.overrides]
        for file in _python_files(engine, needles + config.classes):
            yield from _in_python(engine, file, config, fields, engine.title(name))
    packages = [f"from {name}" for name in engine.surface.modules if "." not in name]
    for file in _python_files(engine, packages):
        yield from _config_objects(engine, file)


def _refused(
    engine: EngineContext, file: SourceFile, given: Sequence[MappingEntry], config: ProgramConfig
) -> Iterator[Finding]:
    for entry in given:
        if instead := config.refused_fields.get(entry.key.replace("-", "_")):
            yield engine.finding(
                UNKNOWN_FIELD,
                severity="warning" if is_test(file.path) else "error",
                place=(file.path, entry.line),
                subject=entry.key,
                message=f"the fork does not pass `{entry.key}` on to the engine; set `{instead}` instead",
            )


def _python_files(engine: EngineContext, needles: Sequence[str]) -> Iterator[SourceFile]:
    return (file for file in engine.files_with(*needles) if file.language == "python")


def _yaml_blocks(file: SourceFile, overrides: OverridesConfig) -> Iterator[list[MappingEntry]]:
    """Found by indentation alone, as the YAML may lie in a heredoc, a page or a Python string."""
    opening = re.compile(rf"^( *(?:- )?){re.escape(overrides.key)}:(.*)", re.MULTILINE)
    for match in opening.finditer(file.text):
        index, column = file.line_at(match.start()) - 1, len(match[1])
        if overrides.beside not in _sibling_keys(file.lines, index, column):
            continue
        if flow := _FLOW_MAPPING.search(match[2].partition(" #")[0]):
            text = re.sub(r",\s*\.\.\.", "", flow[0])
            yield parse_entries(text[1:-1] if text.startswith("{{") else text, index + 1)
        else:
            yield parse_entries(_indented_block(file.lines[index + 1 :], column), index + 2)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _is_blank(line: str) -> bool:
    return not line.strip() or line.lstrip().startswith("#")


def _indented_block(lines: list[str], column: int) -> str:
    block = []
    for line in lines:
        if not _is_blank(line) and _indent(line) <= column:
            break
        block.append("" if _is_blank(line) or line.strip() == "..." else line.partition('"""')[0])
    return textwrap.dedent("\n".join(block))


def _sibling_keys(lines: list[str], index: int, column: int) -> set[str]:
    """The keys of the mapping that has a key at this line and column."""
    keys = set()
    for others in (lines[index::-1], lines[index + 1 :]):
        for line in others:
            is_outside = not _is_blank(line) and _indent(line) < column
            opens_the_item = is_outside and others[0] is lines[index] and line[:column].strip() == "-"
            if opens_the_item or _indent(line) == column:
                keys.add(line[column:].partition(":")[0])
            if is_outside:
                break
    return keys


def _in_python(
    engine: EngineContext, file: SourceFile, config: ProgramConfig, fields: dict[str, Setting], owner: str
) -> Iterator[Finding]:
    """A test may fill a holder with anything, to see what the fork makes of it."""
    checker = EntryChecker(engine, file.path, "warning" if is_test(file.path) else "error")
    taken_out = dict.fromkeys(re.findall(r"""\.pop\(\s*["'](\w+)["']""", file.text), Setting())
    for scope in engine.context.cached(file, scopes, list[FunctionMappings]):
        if not is_test(file.path):
            for holder in scope.holders_matching(config.holders).values():
                yield from checker.fields(holder.written + holder.attributes, taken_out | fields, owner)
            for callee, keywords in scope.calls:
                if callee in config.classes:
                    yield from checker.fields(keywords, fields, owner)
                    yield from _refused(engine, file, keywords, config)
        for literal in scope.literals:
            values = {entry.key: entry.value for entry in literal}
            for overrides in config.overrides:
                if overrides.beside in values and isinstance(block := values.get(overrides.key), list):
                    yield from checker.fields(block, fields, owner)
                    yield from _refused(engine, file, block, config)


def _config_objects(engine: EngineContext, file: SourceFile) -> Iterator[Finding]:
    """Keywords given to a config class that is imported from the engine, and attributes set on what it makes."""
    surface = engine.surface
    imports = engine.context.cached(file, summarize_module, ModuleSummary).imports
    classes = {
        each.local_name: each.name
        for each in imports
        if each.module in surface.modules and each.name and each.name in surface.configs
    }
    checker = EntryChecker(engine, file.path, "error")
    for scope in engine.context.cached(file, scopes, list[FunctionMappings]) if classes else ():
        made = [(holder.made_by.partition(".")[0], holder.attributes) for holder in scope.holders.values()]
        for name, written in [*scope.calls, *made]:
            if config := classes.get(name):
                yield from checker.fields(written, surface.configs[config], f"the engine's {config}")


CHECK = Check(check, REPORTS, fast=True, needs_engine=True)

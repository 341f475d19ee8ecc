"""Writes the references under docs/reference/ and the schemas under schemas/. A test fails when they are stale.

.venv/bin/python scripts/generate.py
"""

import inspect
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import msgspec
import typer

from syncbot import cli
from syncbot.formats.documents import Record
from syncbot.merge.resolvers import BLOCK_RESOLVERS, REMEMBERED
from syncbot.report.schemas import FORMATS, field_notes, schema_of
from syncbot.rules.rule import Example, Rule
from syncbot.rules.rule_file import KINDS, RuleFile

ROOT = Path(__file__).parent.parent
NOTICE = "<!-- Written by scripts/generate.py. -->"


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")


def _table(heads: tuple[str, ...], rows: list[tuple[str, ...]]) -> Iterator[str]:
    for row in (heads, ("---",) * len(heads), *rows) if rows else ():
        yield f"| {' | '.join(map(_cell, row))} |"
    yield ""


def _commands(command: Any, name: str) -> Iterator[str]:
    context = typer.Context(command)
    if hasattr(command, "list_commands"):
        for child in command.list_commands(context):
            yield from _commands(command.get_command(context, child), f"{name} {child}")
        return
    yield from (f"## {name}", "", " ".join(command.help.split()), "")
    records = (each.get_help_record(context) for each in command.params if each.name != "repo")
    rows = [(f"`{it[0]}`", it[1]) for it in records if it and "<text|json>" not in it[0]]
    yield from _table(("argument", "meaning"), rows)


def commands() -> Iterator[str]:
    yield from ("# Commands", "", NOTICE, "")
    yield "Every command also takes `--repo DIR` and `--format json`."
    yield from ("All use the same [exit statuses](../sync.md#exit-status).", "")
    yield from _commands(typer.main.get_command(cli.app), "syncbot")


def _values(field: msgspec.structs.FieldInfo) -> str:
    """The choices and the default of a key, where its note cannot be expected to give them."""
    if field.type is bool:
        return "`true`, `false` (default)" if field.default is False else "`true` (default), `false`"
    literals = (each for each in (field.type, *get_args(field.type)) if get_origin(each) is Literal)
    choices = [choice for each in literals for choice in get_args(each)]
    choices = choices or [field.default] * isinstance(field.default, str)
    return ", ".join(f"`{each}`{' (default)' * (each == field.default)}" for each in choices if each)


def _struct(title: str, shape: type[msgspec.Struct], inherited: tuple[str, ...] = ()) -> Iterator[str]:
    yield from (f"## {title}", "", inspect.cleandoc(shape.__doc__ or ""), "")
    fields = {field.encode_name: field for field in msgspec.structs.fields(shape)}
    notes = {key: note for key, note in field_notes(shape).items() if key not in inherited}
    rows = [(f"`{key}`", "yes" * fields[key].required, _values(fields[key]), note) for key, note in notes.items()]
    yield from _table(("key", "required", "values", "meaning"), rows)


def _parts_of(kind: type[Rule]) -> Iterator[type[Record]]:
    """The structs that a kind's module defines for its fields."""
    for _, shape in inspect.getmembers(inspect.getmodule(kind), inspect.isclass):
        if issubclass(shape, Record) and shape.__module__ == kind.__module__ and shape is not kind:
            yield shape


def rule_kinds() -> Iterator[str]:
    yield from ("# Rule format", "", NOTICE, "")
    yield from (
        "[Rules](../rules.md) explains these with examples. The kinds that are about whole files come first. "
        "The others follow in the order in which they run.",
        "",
    )
    yield from _struct("A file", RuleFile)
    yield from _struct("Every rule", Rule)
    yield from _struct("An example", Example)
    for kind in KINDS:
        tag = kind.__struct_config__.tag
        yield from _struct(f"kind: {tag}", kind, tuple(field_notes(Rule)))
        for part in _parts_of(kind):
            words = re.sub(r"\B(?=[A-Z])", " ", part.__name__).lower()
            yield from _struct(f"kind: {tag}, each {words}", part)


def resolvers() -> Iterator[str]:
    yield from (
        "# Resolvers",
        "",
        NOTICE,
        "",
        "[Resolvers](../sync.md#resolvers) are asked in this order, and the first answer counts.",
        "",
    )
    rows = [(f"`{REMEMBERED}`", "You resolved this file before, in a merge that you finished or aborted.")]
    yield from _table(
        ("name", "settles a conflict where"), rows + [(f"`{each.name}`", each.settles) for each in BLOCK_RESOLVERS]
    )


def generated() -> dict[Path, str]:
    pages = {"commands": commands(), "resolvers": resolvers(), "rule-format": rule_kinds()}
    files = {ROOT / "docs/reference" / f"{name}.md": "\n".join(lines).rstrip() + "\n" for name, lines in pages.items()}
    return files | {
        ROOT / "schemas" / f"{name}.schema.json": json.dumps(schema_of(name), indent=1) + "\n" for name in FORMATS
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

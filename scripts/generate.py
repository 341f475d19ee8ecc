"""Writes the references under docs/reference/ and the schemas under schemas/. A test fails when they are stale.

.venv/bin/python scripts/generate.py
"""

import inspect
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import msgspec
import typer

from syncbot import cli
from syncbot.report.schemas import FORMATS, field_notes, schema_of
from syncbot.rules import model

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
    records = (parameter.get_help_record(context) for parameter in command.params if parameter.name != "repo")
    rows = [(f"`{record[0]}`", record[1]) for record in records if record and "<text|json>" not in record[0]]
    yield from _table(("argument", "meaning"), rows)


def commands() -> Iterator[str]:
    yield from ("# Commands", "", NOTICE, "")
    yield from ("Every command also takes `--repo DIR` and `--format json`.", "")
    yield from _commands(typer.main.get_command(cli.app), "syncbot")


def _struct(title: str, shape: type[msgspec.Struct], inherited: tuple[str, ...] = ()) -> Iterator[str]:
    yield from (f"## {title}", "", inspect.cleandoc(shape.__doc__ or ""), "")
    required = {field.encode_name for field in msgspec.structs.fields(shape) if field.required}
    notes = {key: note for key, note in field_notes(shape).items() if key not in inherited}
    rows = [(f"`{key}`", "yes" if key in required else "", note) for key, note in notes.items()]
    yield from _table(("key", "required", "meaning"), rows)


def rule_kinds() -> Iterator[str]:
    yield from ("# Rule format", "", NOTICE, "")
    yield from _struct("A file", model.RuleFile)
    yield from _struct("Every rule", model.Rule)
    for kind in get_args(model.AnyRule):
        yield from _struct(f"kind: {kind.__struct_config__.tag}", kind, tuple(field_notes(model.Rule)))
    parts = {"An example": model.Example, "A section": model.Section, "A case": model.FlagCase}
    for title, shape in (parts | {"A payload key": model.PayloadKey}).items():
        yield from _struct(title, shape)


def generated() -> dict[Path, str]:
    pages = {"commands": commands(), "rule-format": rule_kinds()}
    files = {ROOT / "docs/reference" / f"{name}.md": "\n".join(lines).rstrip() + "\n" for name, lines in pages.items()}
    return files | {
        ROOT / "schemas" / f"{name}.schema.json": json.dumps(schema_of(name), indent=1) + "\n" for name in FORMATS
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

"""JSON Schemas of the files that people edit and of reports, made from their structs."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Any

import msgspec

from syncbot.fork.config import Config
from syncbot.formats.documents import FORMAT_VERSION, Record
from syncbot.review.kinds import KINDS
from syncbot.rules.rule_file import RuleFile
from syncbot.upgrade.report import UpgradeReport

FORMATS: dict[str, type] = {"config": Config, "rules": RuleFile} | {
    PurePosixPath(kind.shape.FILE).stem: kind.shape for kind in KINDS
}
FORMATS["upgrade"] = UpgradeReport


def field_notes(shape: type[msgspec.Struct]) -> dict[str, str]:
    """The docstring under each field, by its key in the file."""
    notes = {}
    for owner in reversed(shape.__mro__[: shape.__mro__.index(Record)]):
        (definition,) = ast.parse(textwrap.dedent(inspect.getsource(owner))).body
        assert isinstance(definition, ast.ClassDef)
        for field, following in pairwise(definition.body):
            if isinstance(field, ast.AnnAssign) and isinstance(following, ast.Expr):
                notes[ast.unparse(field.target)] = " ".join(ast.literal_eval(following.value).split())
    return {field.encode_name: notes.get(field.name, "") for field in msgspec.structs.fields(shape)}


def _records(shape: type[Record] = Record) -> Iterator[type[Record]]:
    for child in shape.__subclasses__():
        yield child
        yield from _records(child)


def _loosen(schema: Any) -> None:
    """An editor reads `0123` as a number and `on` as a boolean, where syncbot reads text."""
    if isinstance(schema, dict) and schema.get("type") == "string":
        schema["type"] = ["string", "number", "boolean"]
    for part in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        _loosen(part)


def schema_of(name: str) -> dict[str, Any]:
    schema = msgspec.json.schema(FORMATS[name])
    for record in _records():
        definition = schema["$defs"].get(record.__name__)
        notes = field_notes(record) if definition else {}
        if not definition or not notes.keys() <= definition["properties"].keys():
            continue  # another struct of the same name
        for key, note in notes.items():
            field = definition["properties"][key]
            if key == "version":
                field.update(const=FORMAT_VERSION)
            if key not in definition["required"] and field.get("type") in ("array", "object"):
                field["type"] = [field["type"], "null"]  # an empty section
            field.update({"description": note} if note else {})
    if issubclass(FORMATS[name], Record):
        _loosen(schema)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": f"syncbot {name}", **schema}

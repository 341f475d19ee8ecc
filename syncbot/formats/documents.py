"""Reads the YAML that people edit (config, rules, ledgers) into checked structs.

Every scalar is read as text and only the schema turns it into a number or a boolean, so `on`, `0123456` and
`0.10` stay what was typed. Each error has its file, line and fix.
"""

import codecs
import difflib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from syncbot.errors import InvalidValueError, SyncbotError

FORMAT_VERSION = 1
MAX_BYTES = 8 * 1024 * 1024
MAX_DEPTH = 50
MAX_NODES = 1_000_000

T = TypeVar("T")
Location = tuple[str | int, ...]

Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
NULLS = ("", "~", "null")
NUMBER_AFTER_HASH = re.compile(r"\s+(#\d+)\s*(#.*)?$")
_NO_KEY = object()
_PASTED = re.compile(r"```|[ -]*(?:[\w-]+:)?\xa0")


class JsonRecord(msgspec.Struct):
    """A file that only syncbot writes, with a line for each value so that a diff shows what changed."""

    def to_json(self) -> bytes:
        return json.dumps(msgspec.to_builtins(self), indent=1, sort_keys=True).encode() + b"\n"


class Record(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    """The base of every struct that is stored as YAML: a misspelt key is an error, never ignored."""


@dataclass
class Document:
    """A parsed file, with the line of each value."""

    name: str
    data: Any
    lines: dict[Location, int]

    def line(self, *location: str | int) -> int:
        """The line of a value, or of the nearest thing that holds it."""
        while location and location not in self.lines:
            location = location[:-1]
        return self.lines.get(location, 1)

    def error(self, cause: str, fix: str, *location: str | int) -> SyncbotError:
        return SyncbotError(cause, fix, file=self.name, line=self.line(*location))

    def convert(self, shape: type[T]) -> T:
        """The file as a struct with a `version` field. An empty file is an empty struct."""
        data = {"version": str(FORMAT_VERSION)} if self.data is None else self.data
        if not isinstance(data, dict):
            raise self.error(
                "the file is not a mapping", f"Write `key: value` lines, from `version: {FORMAT_VERSION}`."
            )
        if "version" not in data:
            raise self.error("the file has no version", f"Add `version: {FORMAT_VERSION}` as its first line.")
        if data["version"] not in (str(FORMAT_VERSION), f"{FORMAT_VERSION}.0"):
            raise self.error(
                f"this syncbot reads format version {FORMAT_VERSION}, not {data['version']}",
                "Upgrade syncbot, or correct the version.",
                "version",
            )
        try:
            return msgspec.convert({**data, "version": FORMAT_VERSION}, shape, strict=False)
        except msgspec.ValidationError as error:
            raise self._explain(error, shape) from None

    def _explain(self, error: msgspec.ValidationError, shape: type) -> SyncbotError:
        """msgspec gives the place and the kind of a fault only in its message."""
        message = str(error)
        cause, _, place = message.rpartition(" - at `$") if " - at `$" in message else (message, "", "")
        steps = re.findall(r"\.([\w-]+)|\[(\d+)\]", place)
        location: Location = tuple(key or int(index) for key, index in steps)
        if isinstance(own := error.__cause__, InvalidValueError):
            return self.error(own.cause, own.fix, *location)
        if match := re.fullmatch(r"Object contains unknown field `(.*)`", cause):
            close = difflib.get_close_matches(match[1], _schema_words(shape, "properties"), n=2)
            close = [word for word in close if word != match[1]]
            fix = f"Did you mean `{close[0]}`? Correct the key or remove it." if close else "Remove the key."
            return self.error(f"unknown key `{match[1]}`", fix, *location, match[1])
        if match := re.fullmatch(r"Object missing required field `(.*)`", cause):
            return self.error(f"`{match[1]}` is missing or empty", f"Give this entry a `{match[1]}:`.", *location)
        key = next((step for step in reversed(location) if isinstance(step, str)), "the value")
        if match := re.fullmatch(r"Invalid (?:enum )?value (.*)", cause):
            choices = ", ".join(_choices(msgspec.json.schema(shape), key))
            return self.error(f"`{key}` cannot be {match[1]}", f"Use one of: {choices}.", *location)
        if match := re.fullmatch(r"Expected `(\w+)[^`]*`, got `\w+`", cause):
            wanted = _TYPE_NAMES.get(match[1], match[1])
            return self.error(f"`{key}` has the wrong form", f"Write it as {wanted}.", *location)
        return self.error(cause, f"Correct `{key}`.", *location)


_TYPE_NAMES = {
    "array": "a list, such as `[a, b]`",
    "object": "a mapping of `key: value` lines",
    "str": "text, in quotes if it starts with `[` or `{` or holds `: `",
    "int": "a whole number",
    "bool": "`true` or `false`",
}


def _schema_words(shape: type, section: str) -> list[str]:
    return sorted({word for part in msgspec.json.schema(shape)["$defs"].values() for word in part.get(section, ())})


def _choices(schema: Any, key: str, inside: bool = False) -> list[str]:
    """The values that a JSON schema allows under a key."""
    if isinstance(schema, list):
        schema = dict(enumerate(schema))
    if not isinstance(schema, dict):
        return []
    found = {str(value) for value in schema.get("enum", ())} if inside else set()
    for name, part in schema.items():
        found.update(_choices(part, key, inside or name == key))
    return sorted(found)


@dataclass
class _Open:
    """A list or mapping that is being read."""

    value: Any
    location: Location
    anchor: str | None
    nodes_before: int
    key: Any = _NO_KEY
    seen: set[str] = field(default_factory=set)


class _Builder:
    """Builds plain data from parser events, without recursion and within the limits."""

    def __init__(self, name: str, text: str) -> None:
        self.document = Document(name, None, {})
        self.text = text.split("\n")
        self.stack: list[_Open] = []
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.nodes = 0
        self.line = 1

    def fail(self, cause: str, fix: str) -> SyncbotError:
        return SyncbotError(cause, fix, file=self.document.name, line=self.line)

    def feed(self, event: Any) -> None:
        self.line = event.start_mark.line + 1
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event)
            self._add(value, 1)
            if event.anchor:
                self.anchors[event.anchor] = (value, 1)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.fail(f"`*{event.anchor}` names no anchor", "Put quotes around a value that starts with `*`.")
            self._add(*self.anchors[event.anchor])
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(self.stack) >= MAX_DEPTH:
                raise self.fail(f"values are nested more than {MAX_DEPTH} deep", "Flatten them.")
            container: Any = {} if isinstance(event, yaml.MappingStartEvent) else []
            self.stack.append(_Open(container, self._add(container, 1), event.anchor, self.nodes))
        elif isinstance(event, yaml.CollectionEndEvent):
            closed = self.stack.pop()
            self._merge_keys(closed.value)
            if closed.anchor:
                self.anchors[closed.anchor] = (closed.value, self.nodes - closed.nodes_before + 1)

    def _scalar(self, event: Any) -> str | None:
        if event.style or event.value not in NULLS:
            return str(event.value)
        # YAML reads `pr: #123` as an empty value and a comment, which nobody means.
        rest = self.text[self.line - 1][event.start_mark.column :] if self.line <= len(self.text) else ""
        number = NUMBER_AFTER_HASH.match(rest)
        return number[1] if number else None

    def _merge_keys(self, value: Any) -> None:
        merged = value.pop("<<", []) if isinstance(value, dict) else []
        for source in merged if isinstance(merged, list) else [merged]:
            if not isinstance(source, dict):
                raise self.fail("`<<` takes a mapping", "Give it an alias of a mapping.")
            for key, item in source.items():
                value.setdefault(key, item)

    def _add(self, value: Any, size: int) -> Location:
        self.nodes += size
        if self.nodes > MAX_NODES:
            raise self.fail(f"the file expands to more than {MAX_NODES:,} values", "Use fewer aliases.")
        if not self.stack:
            if value is not None and self.document.data is not None:
                raise self.fail("the file holds a second document", "Remove the `---` line between the two.")
            self.document.data = self.document.data if value is None else value
            return ()
        parent = self.stack[-1]
        if isinstance(parent.value, list):
            location = (*parent.location, len(parent.value))
            if value is not None:
                self.document.lines[location] = self.line
                parent.value.append(value)
            return location
        if parent.key is _NO_KEY:
            return self._add_key(parent, value)
        key, parent.key = parent.key, _NO_KEY
        if value is not None:  # an empty value or section is the same as an absent one
            parent.value[key] = value
        return (*parent.location, key)

    def _add_key(self, parent: _Open, key: Any) -> Location:
        if not isinstance(key, str):
            raise self.fail("a key is not plain text", "Put quotes around a value that starts with `{` or `[`.")
        location = (*parent.location, key)
        if key in parent.seen:
            first = self.document.lines[location]
            raise self.fail(f"the key `{key}` is given twice, first on line {first}", "Keep one of the two.")
        parent.seen.add(key)
        parent.key = key
        self.document.lines[location] = self.line
        return location


def decode_document(data: bytes, name: str) -> str:
    """The text of a file in any encoding that an editor marks, with plain newlines."""
    if len(data) > MAX_BYTES:
        raise SyncbotError(f"the file is larger than {MAX_BYTES // 2**20} MiB", "Split it or trim it.", file=name)
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        return re.sub(r"\r\n?", "\n", data.decode(encoding))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise SyncbotError("the file is not UTF-8", "Save it as UTF-8.", file=name, line=line) from None


def parse(data: bytes, name: str) -> Document:
    """Parse one YAML file. `name` is how errors refer to it."""
    text = decode_document(data, name)
    builder = _Builder(name, text)
    try:
        for event in yaml.parse(text, Loader=Loader):
            builder.feed(event)
    except yaml.YAMLError as error:
        raise _syntax_error(error, name, builder.text) from None
    return builder.document


def _syntax_error(error: yaml.YAMLError, name: str, lines: list[str]) -> SyncbotError:
    mark = getattr(error, "problem_mark", None)
    line = min(mark.line + 1, len(lines)) if mark else None
    problem = getattr(error, "problem", None) or str(error).splitlines()[0]
    if any(text.startswith("<<<<<<<") for text in lines):
        fix = "Resolve the merge conflict in this file."
    elif pasted := next((number for number, text in enumerate(lines, 1) if _PASTED.match(text)), None):
        line, problem = pasted, "the line has a no-break space or a Markdown fence"
        fix = "Use ordinary spaces, and remove the fence."
    elif line and re.match(r"\s*\t", lines[line - 1]):
        problem, fix = "the line is indented with a tab", "Indent with spaces."
    else:
        fix = "Check the indentation and the brackets here, and put quotes around text that holds `: ` or ` #`."
    return SyncbotError(f"invalid YAML: {problem}", fix, file=name, line=line)


def read(path: Path, name: str | None = None) -> Document:
    """Parse a file on disk."""
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise SyncbotError(
            f"cannot read the file: {error.strerror}", "Restore it with `git checkout`.", file=name or str(path)
        ) from None
    return parse(data, name or str(path))


def load(path: Path, shape: type[T], name: str | None = None) -> T:
    """Read a file on disk as a struct."""
    return read(path, name).convert(shape)

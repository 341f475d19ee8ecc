"""Changes files that people also edit: comments and order stay, and a write is whole or not at all."""

import io
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from syncbot.formats import documents


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file in one step, so that a crash or a full disk leaves the old one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with temporary.open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            temporary.chmod(path.stat().st_mode)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _round_trip() -> Any:
    from ruamel.yaml import YAML

    editor = YAML()
    editor.preserve_quotes = True
    editor.width = 120
    editor.indent(mapping=2, sequence=4, offset=2)
    # Keep plain scalars as the text that was typed: as a number, the commit 0123456 would lose its zero.
    editor.Constructor = type("Constructor", (editor.Constructor,), {})
    for tag in ("int", "float", "bool", "timestamp"):
        editor.Constructor.add_constructor(f"tag:yaml.org,2002:{tag}", lambda _, node: _Typed(node.value, node.tag))
    editor.Representer = type("Representer", (editor.Representer,), {})
    editor.Representer.add_representer(_Typed, lambda dumper, text: dumper.represent_scalar(text.tag, str(text)))
    return editor


class _Typed(str):
    """A plain scalar that YAML would not read as text."""

    tag: str

    def __new__(cls, text: str, tag: str) -> "_Typed":
        typed = super().__new__(cls, text)
        typed.tag = tag
        return typed


def dump(value: object) -> bytes:
    """A struct or plain data as YAML."""
    stream = io.StringIO()
    _round_trip().dump(msgspec.to_builtins(value), stream)
    return stream.getvalue().encode("utf-8", "backslashreplace")


def edited(data: bytes, name: str, shape: type, change: Callable[[Any], object]) -> bytes:
    """A file's bytes after `change` has altered its data in place. It must fit `shape` before and after."""
    documents.parse(data, name).convert(shape)
    text = documents.decode_document(data, name)
    text = re.sub(r"(?m)^(\s*(?:- |[\w-]+: |- [\w-]+: ) *)(#\d+)(?= *(?:#.*)?$)", r'\1"\2"', text)
    editor = _round_trip()
    content = editor.load(text)
    if content is None:
        content = editor.load(f"{text}\nversion: {documents.FORMAT_VERSION}\n".lstrip())
    change(content)
    stream = io.StringIO()
    editor.dump(content, stream)
    newline = "\r\n" if b"\r\n" in data else "\n"
    result = stream.getvalue().replace("\n", newline).encode("utf-8", "backslashreplace")
    documents.parse(result, name).convert(shape)
    return result


def edit(path: Path, shape: type, change: Callable[[Any], object], name: str | None = None) -> None:
    """Apply `change` to a file, which may not exist yet. A broken file is reported and left as it is."""
    data = path.read_bytes() if path.exists() else b""
    write_atomically(path, edited(data, name or str(path), shape, change))


def append(content: Any, key: str, entry: object) -> None:
    """Add a struct to the list under `key`, for use inside a `change`."""
    if not content.get(key):
        content[key] = []
    content[key].append(msgspec.to_builtins(entry))

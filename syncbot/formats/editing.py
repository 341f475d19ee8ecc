"""Changes files that people also edit: every other byte stays, and a write is whole or not at all."""

import codecs
import io
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from syncbot.errors import SyncbotError
from syncbot.formats import documents
from syncbot.formats.documents import Document, Location

_ENCODINGS = (
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (b"", "utf-8"),
)


class AnyFile(msgspec.Struct):
    """The shape for an edit that knows nothing of the file's format."""

    version: int


def saved_like(text: str, original: bytes) -> bytes:
    """Text with plain newlines, in the encoding and with the line ending that a file has."""
    mark, encoding, _, newline = _as_saved(original)
    return mark + text.replace("\n", newline).encode(encoding)


def _as_saved(data: bytes) -> tuple[bytes, str, str, str]:
    """A file's byte order mark, encoding, text and line ending."""
    mark, encoding = next(each for each in _ENCODINGS if data.startswith(each[0]))
    text = data.removeprefix(mark).decode(encoding)
    return mark, encoding, text, match[0] if (match := re.search(r"\r\n?|\n", text)) else "\n"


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


def dump(value: object) -> bytes:
    """A struct or plain data as a new YAML file."""
    from ruamel.yaml import YAML

    writer = YAML()
    writer.width = 120
    writer.indent(mapping=2, sequence=4, offset=2)
    stream = io.StringIO()
    writer.dump(msgspec.to_builtins(value), stream)
    return stream.getvalue().encode("utf-8", "backslashreplace")


def edited(data: bytes, name: str, shape: type, change: Callable[[Any], object]) -> bytes:
    """A file's bytes after `change` has altered its data in place. It must fit `shape` before and after.

    Only the text of what changed is replaced. If the result does not read as the changed data, the edit is refused.
    """
    from syncbot.formats.layout import YamlLayout
    from syncbot.formats.splicing import Splicer, as_read

    original = documents.parse(data, name)
    original.convert(shape)
    mark, encoding, text, newline = _as_saved(data)
    lacks_last_newline = text[-1:] not in "\r\n"
    text += newline * lacks_last_newline
    if original.data is None:
        end = YamlLayout(text).sign_after("...", 0)
        text = f"{text[:end]}version: {documents.FORMAT_VERSION}{newline}{text[end:]}"
    before = original if text.encode() == data else documents.parse(text.encode(), name)
    splicer = Splicer(text, before.data, newline)
    change(splicer.content)
    wanted = as_read(splicer.content)
    Document(name, wanted, before.lines).convert(shape)
    text = splicer.text()
    _require(text, wanted, before)
    return mark + (text.removesuffix(newline) if lacks_last_newline else text).encode(encoding)


def _require(text: str, wanted: Any, before: Document) -> None:
    fix = "Write the shared values out in place of the `*alias` or `<<`, or make this change by hand."
    try:
        after = documents.parse(text.encode(), before.name)
    except SyncbotError as error:
        raise SyncbotError(f"the edit would break the file: {error.cause}", fix, file=before.name) from None
    if after.data != wanted:
        location = _first_difference(after.data, wanted)
        key = next((step for step in reversed(location) if isinstance(step, str)), "a value")
        raise before.error(f"the edit would leave a wrong `{key}` here, through an anchor", fix, *location)


def _first_difference(found: Any, wanted: Any) -> Location:
    if isinstance(found, list) and isinstance(wanted, list):
        found, wanted = dict(enumerate(found)), dict(enumerate(wanted))
    if isinstance(found, dict) and isinstance(wanted, dict):
        for step in found | wanted:
            if found.get(step) != wanted.get(step):
                return (step, *_first_difference(found.get(step), wanted.get(step)))
    return ()


def edit(path: Path, shape: type, change: Callable[[Any], object], name: str | None = None) -> None:
    """Apply `change` to a file, which may not exist yet. A broken file is reported and left as it is."""
    data = b""
    if path.exists():
        path, data = path.resolve(), path.read_bytes()  # A symbolic link stays one.
    write_atomically(path, edited(data, name or str(path), shape, change))


def append(content: Any, key: str, entry: object) -> None:
    """Add a struct to the list under `key`, for use inside a `change`."""
    content.setdefault(key, []).append(msgspec.to_builtins(entry))

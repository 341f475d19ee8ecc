"""A YAML file as a frame around one list, whose entries can move to other files with their comments."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from syncbot.formats import documents, editing
from syncbot.formats.documents import FORMAT_VERSION
from syncbot.formats.layout import YamlLayout, YamlNode
from syncbot.formats.three_way import assign, typed
from syncbot.formats.yaml_writing import Indentation

_BLANK_LINES = re.compile(r"(?:[ \t]*\n)*")
_COMMENT_LINES = re.compile(r"(?:[ \t]*(?:#.*)?\n)*")
_USUAL = Indentation(mapping=2, dash=2, item=2)


class ListEntry(NamedTuple):
    data: dict[str, Any]
    text: str
    """With the comments above it and in it."""
    column: int
    """Of its dash."""
    spacing: str = "\n"
    """The blank lines above it, unless it comes first."""

    @classmethod
    def of(cls, data: dict[str, Any]) -> "ListEntry":
        return cls(data, "".join(f"{line}\n" for line in _USUAL.lines([typed(data)], 0)), 0)

    def text_at(self, column: int) -> str:
        if column >= self.column:
            return re.sub(r"(?m)^(?=.)", " " * (column - self.column), self.text)
        return re.sub(rf"(?m)^ {{0,{self.column - column}}}", "", self.text)

    def with_data(self, data: dict[str, Any]) -> "ListEntry":
        """Only the text of the values that differ is replaced."""
        if data == self.data:
            return self
        head = f"version: {FORMAT_VERSION}\nentries:\n"
        text = editing.edited(
            (head + self.text).encode(), "an entry", editing.AnyFile, lambda it: assign(it["entries"][0], data)
        )
        return self._replace(data=data, text=text.decode().removeprefix(head))


class EntryFile(NamedTuple):
    """Its text has plain newlines."""

    head: str
    """Up to the end of the line that has the list's key."""
    tail: str
    entries: Sequence[ListEntry]
    settings: dict[str, Any]
    """The data of the file's other keys."""
    column: int = _USUAL.dash

    def text(self) -> str:
        parts = (each.spacing * bool(index) + each.text_at(self.column) for index, each in enumerate(self.entries))
        return "".join([self.head, *parts, self.tail])


@lru_cache(maxsize=128)
def split_entries(data: bytes, name: str, key: str) -> EntryFile:
    """An entry that is in brackets or uses an alias is written out, so that it reads the same anywhere."""
    content = documents.parse(data, name).data or {"version": str(FORMAT_VERSION)}
    items, settings = content.get(key, []), {other: value for other, value in content.items() if other != key}
    text = documents.decode_document(data, name)
    text += "\n" * (text[-1:] not in "\n")
    layout, written_out = YamlLayout(text), map(ListEntry.of, items)
    if layout.root is None or not layout.root.is_block:
        head = "".join(f"{line}\n" for line in _USUAL.lines(typed(settings), 0))
        return EntryFile(f"{text if layout.root is None else ''}{head}{key}:\n", "", list(written_out), settings)
    found = next((pair for pair in layout.root.pairs if pair[0].value == key), None)
    if found is None:
        end = layout.sign_after("...", 0)
        return EntryFile(f"{text[:end]}{key}:\n", text[end:], [], settings)
    colon, node = layout.sign_after(":", found[0].end), found[1]
    if not (node.is_block and items):
        return EntryFile(f"{text[: colon + 1]}\n", text[layout.next_line(node.end) :], list(written_out), settings)
    nodes = [each for each in node.children if each.kind != "null"]
    column, start = layout.column(layout.dash(nodes[0])), layout.next_line(colon)
    head = text[: _skip(_BLANK_LINES, text, start)]
    entries: list[ListEntry] = []
    for item, each in zip(items, nodes, strict=True):
        body, end = _skip(_BLANK_LINES, text, start), layout.below(each, column)
        entry = ListEntry(item, text[body:end], column, text[start:body] if entries else "\n")
        if _has_alias(each):
            comments = text[body : _skip(_COMMENT_LINES, text, body)]
            entry = entry._replace(text=comments + ListEntry.of(item).text_at(column))
        entries.append(entry)
        start = end
    return EntryFile(head, text[start:], entries, settings, column)


def _skip(pattern: re.Pattern[str], text: str, offset: int) -> int:
    return match.end() if (match := pattern.match(text, offset)) else offset


def _has_alias(node: YamlNode) -> bool:
    return any(each.kind == "alias" for each in node.walk())

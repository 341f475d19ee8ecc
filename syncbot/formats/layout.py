"""Where each value of a YAML file stands in its text, by the parser's marks."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import yaml

from syncbot.formats.documents import NULLS, NUMBER_AFTER_HASH, Loader

_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_PROPERTIES = re.compile(r"(?:[ \t]*[&!][^\s,\]}]*)*")
_COMMENT = re.compile(r"([ \t]*)#")


@dataclass
class YamlNode:
    kind: Literal["scalar", "null", "alias", "list", "mapping"]
    start: int
    end: int
    """After its last character, so before a comment or a line break."""
    style: str = ""
    """A scalar's quote or block sign, or `flow` for a collection in brackets."""
    value: str = ""
    children: list["YamlNode"] = field(default_factory=list)
    """A list's items, or a mapping's keys and values in turn."""

    @property
    def pairs(self) -> list[tuple["YamlNode", "YamlNode"]]:
        return list(zip(self.children[::2], self.children[1::2], strict=True))

    @property
    def is_block(self) -> bool:
        return self.kind in ("list", "mapping") and not self.style

    def walk(self) -> Iterator["YamlNode"]:
        yield self
        for child in self.children:
            yield from child.walk()


class YamlLayout:
    """The text must be one that `documents.parse` has accepted, and end in a line break."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._line_starts = [0, *(match.end() for match in _LINE_BREAK.finditer(text))]
        self._signs: dict[str, list[int]] = defaultdict(list)
        for token in yaml.scan(text, Loader=Loader):
            self._signs[_SIGNS.get(type(token), "")].append(self._offset(token.start_mark))
        events = yaml.parse(text, Loader=Loader)
        roots = (self._node(event, events) for event in events if isinstance(event, yaml.NodeEvent))
        self.root = next((node for node in roots if node.kind == "mapping"), None)

    def _offset(self, mark: Any) -> int:
        """A mark's own index counts bytes or characters, depending on the parser."""
        return int(self._line_starts[mark.line] + mark.column) if mark.line < len(self._line_starts) else len(self.text)

    def _node(self, event: Any, events: Iterator[Any]) -> YamlNode:
        start, end = self._offset(event.start_mark), self._offset(event.end_mark)
        if isinstance(event, yaml.AliasEvent):
            return YamlNode("alias", start, end)
        if isinstance(event, yaml.ScalarEvent):
            return self._scalar(event, start, end)
        kind: Literal["list", "mapping"] = "list" if isinstance(event, yaml.SequenceStartEvent) else "mapping"
        node = YamlNode(kind, start, end, "flow" if event.flow_style else "")
        while not isinstance(event := next(events), yaml.CollectionEndEvent):
            node.children.append(self._node(event, events))
        node.end = self._offset(event.end_mark) if node.style else node.children[-1].end
        return node

    def _scalar(self, event: Any, start: int, end: int) -> YamlNode:
        if event.style in ("|", ">"):
            # The blank lines after it are its own only where `|+` keeps them.
            written = self.text[start:end]
            last = self.line_start(end - 1) if event.value.endswith("\n\n") else start + len(written.rstrip())
            end = last + len(self.text[last : self.next_line(last)].rstrip("\r\n"))
        elif not event.style and event.value in NULLS:
            if not (number := NUMBER_AFTER_HASH.match(self.text[start : self.next_line(start)])):
                return YamlNode("null", start, end)
            start, end = start + number.start(1), start + number.end(1)
        return YamlNode("scalar", start, end, event.style or "", event.value)

    def line_start(self, offset: int) -> int:
        return self._line_starts[bisect_left(self._line_starts, offset + 1) - 1]

    def next_line(self, offset: int) -> int:
        return self._line_starts[min(bisect_left(self._line_starts, offset + 1), len(self._line_starts) - 1)]

    def column(self, offset: int) -> int:
        return offset - self.line_start(offset)

    def starts_line(self, offset: int) -> bool:
        return not self.text[self.line_start(offset) : offset].strip()

    def below(self, node: YamlNode, column: int) -> int:
        """The start of the line after a value, and after the comments under it that are indented past `column`."""
        offset = self.next_line(node.end)
        while (comment := _COMMENT.match(self.text, offset)) and len(comment[1]) > column:
            offset = self.next_line(offset)
        return offset

    def after_properties(self, offset: int) -> int:
        """Skips an anchor and a tag."""
        match = _PROPERTIES.match(self.text, offset)
        return match.end() if match else offset

    def dash(self, item: YamlNode) -> int:
        dashes = self._signs["-"]
        return dashes[bisect_left(dashes, item.start) - 1]

    def sign_after(self, sign: str, offset: int) -> int:
        """The next `:`, `,` or `...` that is syntax, or else the end of the text."""
        index = bisect_left(self._signs[sign], offset)
        return self._signs[sign][index] if index < len(self._signs[sign]) else len(self.text)


_SIGNS: dict[type, str] = {
    yaml.BlockEntryToken: "-",
    yaml.ValueToken: ":",
    yaml.FlowEntryToken: ",",
    yaml.DocumentEndToken: "...",
}

"""Turns a change of a YAML file's data into replacements of just the text that says it."""

import re
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

import msgspec

from syncbot.formats.layout import YamlLayout, YamlNode
from syncbot.formats.yaml_writing import Indentation, inline, takes_lines


def storable(value: Any, scalar: Callable[[Any], Any] = lambda each: each) -> Any:
    """Plain data without empty values, which the reader takes for absent ones."""
    if isinstance(value, dict):
        return {key: storable(each, scalar) for key, each in value.items() if each is not None}
    if isinstance(value, list | tuple):
        return [storable(each, scalar) for each in value if each is not None]
    return scalar(value.encode("utf-8", "backslashreplace").decode() if isinstance(value, str) else value)


def as_read(value: Any) -> Any:
    """The data as `documents.parse` would give it, with every scalar as text."""
    return storable(value, lambda each: each if isinstance(each, str) else inline(each))


class _Member(NamedTuple):
    """An item of a list, or a key with its value."""

    start: int
    last: YamlNode


class Splicer:
    """`content` is a copy of `data` to change in place. Nothing in it is shared, even where the file has an alias."""

    def __init__(self, text: str, data: Any, newline: str) -> None:
        self._layout = YamlLayout(text)
        self._indentation = Indentation.of(self._layout)
        self._newline = newline
        self._data = data
        self._items: dict[int, tuple[list[Any], list[Any]]] = {}
        """Each list of the copy with its first items, which tell a changed entry from a new one."""
        self._splices: list[tuple[int, int, str]] = []
        self.content = self._copy(data)

    def _copy(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._copy(each) for key, each in value.items()}
        if isinstance(value, list):
            value = [self._copy(each) for each in value]
            self._items[id(value)] = value, list(value)
        return value

    def text(self) -> str:
        if self._layout.root:
            self._mapping(self._layout.root, self._data, self.content)
        pieces, done = [], 0
        for start, end, text in sorted(self._splices, key=lambda each: each[:2]):
            pieces += [self._layout.text[done:start], text]
            done = max(done, end)
        return "".join([*pieces, self._layout.text[done:]])

    def _insert_lines(self, offset: int, lines: Iterable[str]) -> None:
        self._splices.append((offset, offset, "".join(line + self._newline for line in lines)))

    def _value(self, node: YamlNode, old: Any, new: Any, *, in_flow: bool, key: YamlNode | None = None) -> None:
        if as_read(new) == old:
            return
        if node.kind == "mapping" and isinstance(new, dict) and new:
            self._mapping(node, old, new)
        elif node.kind == "list" and isinstance(new, list) and (old or in_flow or node.is_block):
            self._list(node, old, new, key)
        else:
            self._replace(node, storable(new), in_flow=in_flow, key=key)

    def _replace(self, node: YamlNode, new: Any, *, in_flow: bool, key: YamlNode | None) -> None:
        layout = self._layout
        sign = layout.sign_after(":", key.end) if key else node.start - 1 if in_flow else layout.dash(node)
        opening = layout.after_properties(sign + 1)
        if key and not in_flow and takes_lines(new):
            self._splices.append((opening, max(opening, node.end), ""))
            self._insert_lines(layout.next_line(node.end), self._indentation.lines_under(new, layout.column(key.start)))
            return
        text = inline(new, in_flow=in_flow, quote=node.style if node.style in ("'", '"') else "")
        if node.is_block or node.kind == "null":
            self._splices.append((opening, max(opening, node.end), f" {text}"))
        else:
            self._splices.append((self._after_spaces(layout.after_properties(node.start)), node.end, text))

    def _after_spaces(self, offset: int) -> int:
        return offset + len(re.split(r"[^ \t]", self._layout.text[offset : self._layout.next_line(offset)])[0])

    def _mapping(self, node: YamlNode, old: dict[str, Any], new: dict[str, Any]) -> None:
        """A key that came through `<<` gets a line of its own when it changes."""
        gone = set()
        for index, (key, value) in enumerate(node.pairs):
            if new.get(key.value) is not None:
                self._value(value, old.get(key.value), new[key.value], in_flow=not node.is_block, key=key)
            elif key.value in old:
                gone.add(index)
        written = {key.value for key, _ in node.pairs}
        unwritten = storable({key: each for key, each in new.items() if key not in written})
        added = {key: each for key, each in unwritten.items() if as_read(each) != old.get(key)}
        members = [_Member(key.start, value) for key, value in node.pairs]
        self._rearrange(node, members, gone, {len(members): added} if added else {})

    def _list(self, node: YamlNode, old: list[Any], new: list[Any], key: YamlNode | None) -> None:
        items = [each for each in node.children if each.kind != "null"]
        is_same_list = id(new) in self._items and len(self._items[id(new)][1]) == len(old)

        def names(values: list[Any]) -> list[object]:
            return [
                id(each) if is_same_list and isinstance(each, dict | list) else msgspec.json.encode(as_read(each))
                for each in values
            ]

        gone: set[int] = set()
        added = {}
        matcher = SequenceMatcher(None, names(self._items[id(new)][1] if is_same_list else old), names(new), False)
        for _, start, end, new_start, new_end in matcher.get_opcodes():
            are_paired = end - start == new_end - new_start and all(
                not isinstance(each, dict | list) or not is_same_list or each is self._items[id(new)][1][index]
                for index, each in enumerate(new[new_start:new_end], start)
            )
            if are_paired:
                for index, each in enumerate(new[new_start:new_end], start):
                    self._value(items[index], old[index], each, in_flow=not node.is_block)
                continue
            gone.update(range(start, end))
            if new_start < new_end:
                added[end] = storable(new[new_start:new_end])
        if node.is_block and not new and key:
            opening = self._layout.after_properties(self._layout.sign_after(":", key.end) + 1)
            self._splices.append((opening, opening, " []"))
        places = items or node.children
        members = [_Member(self._layout.dash(each) if node.is_block else each.start, each) for each in places]
        self._rearrange(node, members, gone, added)

    def _rearrange(self, node: YamlNode, members: Sequence[_Member], gone: set[int], added: dict[int, Any]) -> None:
        """`added` has a list or a mapping for each index before which something new goes."""
        if not node.is_block:
            self._rearrange_flow(node, members, gone, added)
            return
        layout = self._layout
        column = layout.column(members[0].start)
        for start, last in (members[index] for index in gone):
            if layout.starts_line(start):
                self._splices.append((layout.line_start(start), layout.below(last, column), ""))
            else:  # The dash before it belongs to the whole entry.
                self._splices.append((start, layout.below(last, column), self._newline))
        for index, values in added.items():
            offset = layout.below(members[index - 1].last, column) if index else layout.line_start(members[0].start)
            self._insert_lines(offset, self._indentation.lines(values, column))

    def _rearrange_flow(
        self, node: YamlNode, members: Sequence[_Member], gone: set[int], added: dict[int, Any]
    ) -> None:
        layout = self._layout
        kept = [index for index in range(len(members)) if index not in gone]
        for start, last in (members[index] for index in gone):
            self._splices.append((start, last.end, ""))
            comma = layout.sign_after(",", last.end)
            if comma >= node.end and kept:  # It is the last, so the comma after what stays is one too many.
                comma = layout.sign_after(",", members[kept[-1]].last.end)
            if comma < node.end:
                end = self._after_spaces(comma + 1)
                self._splices.append((comma, comma + 1 if layout.text[end] == "#" else end, ""))
        for index, values in added.items():
            text = inline(values)[1:-1]
            if before := [each for each in kept if each < index]:
                offset, text = members[before[-1]].last.end, f", {text}"
            else:
                offset, text = (members[kept[0]].start, f"{text}, ") if kept else (node.end - 1, text)
            self._splices.append((offset, offset, text))

"""Writes new values in the manner of the YAML file that they go into."""

import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from syncbot.formats.layout import YamlLayout


def inline(value: Any, *, in_flow: bool = False, quote: str = "") -> str:
    """A value on one line."""
    if isinstance(value, dict):
        pairs = (f"{inline(key, in_flow=True)}: {inline(each, in_flow=True)}" for key, each in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(inline(each, in_flow=True) for each in value)}]"
    style = None if not isinstance(value, str) else (quote or None) if value.isprintable() else '"'
    text = yaml.safe_dump(
        [value], default_flow_style=in_flow, default_style=style, allow_unicode=True, width=sys.maxsize
    )
    return text[1:-2] if in_flow else text[2:-1]


def takes_lines(value: Any) -> bool:
    return isinstance(value, dict | list) and bool(value)


class Indentation(NamedTuple):
    mapping: int
    """From a key to the keys under it."""
    dash: int
    """From a key to the dashes under it."""
    item: int
    """From a dash to its item."""

    @classmethod
    def of(cls, layout: YamlLayout) -> "Indentation":
        """That of the file's first nested mapping and first list."""
        found: dict[str, int] = {}
        for node in layout.root.walk() if layout.root else ():
            for key, value in node.pairs if node.kind == "mapping" else ():
                if value.is_block:
                    first, column = value.children[0], layout.column(key.start)
                    if value.kind == "mapping":
                        found.setdefault("mapping", layout.column(first.start) - column)
                    elif first.kind != "null":
                        found.setdefault("dash", layout.column(layout.dash(first)) - column)
                        found.setdefault("item", layout.column(first.start) - layout.column(layout.dash(first)))
        dash, item = found.get("dash", 2), max(found.get("item", 2), 2)
        return cls(max(found.get("mapping", dash or item), 1), dash, item)

    def lines(self, value: Any, column: int) -> Iterator[str]:
        """A mapping or a list in block style."""
        margin = " " * column
        if isinstance(value, list):
            for each in value:
                first, *rest = self.lines(each, column + self.item) if takes_lines(each) else [inline(each)]
                yield from (f"{margin}{'-':<{self.item}}{first.lstrip(' ')}", *rest)
            return
        for key, each in value.items():
            if takes_lines(each):
                yield f"{margin}{inline(key)}:"
                yield from self.lines_under(each, column)
            else:
                yield f"{margin}{inline(key)}: {inline(each)}"

    def lines_under(self, value: Any, key_column: int) -> Iterator[str]:
        return self.lines(value, key_column + (self.dash if isinstance(value, list) else self.mapping))

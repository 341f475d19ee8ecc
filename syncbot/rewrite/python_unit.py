"""A part of a file, parsed by LibCST, whose nodes know their offsets in the file."""

import ast
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TypeVar, cast

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from syncbot.rewrite.python_outline import Outline
from syncbot.system.encoding import parsable_copy
from syncbot.text.python.outline import lines_of
from syncbot.text.python.parsing import LINE_END
from syncbot.text.python.syntax import FunctionNode
from syncbot.text.python.tokens import tokens
from syncbot.text.spans import Span

N = TypeVar("N", bound=cst.CSTNode)

_MAX_ADJACENT_STRINGS = 150  # LibCST nests them, and overflows its stack on long runs
_OPENER = "if 1:\n"


class Unit:
    def __init__(self, text: str, start: int, end: int) -> None:
        code = parsable_copy(text[start:end])
        runs = groupby(token.kind for token in tokens(code) if token.kind != "comment")
        if any(kind == "string" and len(list(run)) > _MAX_ADJACENT_STRINGS for kind, run in runs):
            raise RecursionError
        opener = _OPENER if re.match(r"[ \t]+[^\s#]", code) else ""
        self.text = text
        self.module = cst.parse_module(opener + code)
        self._positions = MetadataWrapper(self.module, unsafe_skip_copy=True).resolve(PositionProvider)
        self._children: dict[cst.CSTNode, list[tuple[cst.CSTNode, range]]] = {}
        self._by_type: dict[type, list[cst.CSTNode]] = {}
        for node in self._positions:
            self._by_type.setdefault(type(node), []).append(node)
        line_ends = (start + match.end() for match in LINE_END.finditer(code))
        self._starts = [*([start] if opener else []), start, *line_ends, end]

    def span(self, node: cst.CSTNode) -> Span:
        place = self._positions[node]
        start, end = (self._starts[point.line - 1] + point.column for point in (place.start, place.end))
        if isinstance(node, cst.Name | cst.SimpleString) and parsable_copy(self.text[start:end]) != node.value:
            # LibCST loses a space in places, as in `except A :`, which shifts the rest of that line.
            start = self.text.find(node.value, start)
            end = start + len(node.value)
        return start, end

    def source(self, node: cst.CSTNode) -> str:
        return self.text[slice(*self.span(node))]

    def find(self, kind: type[N]) -> list[N]:
        return sorted((cast(N, node) for node in self._by_type.get(kind, ())), key=self.span)

    def around(self, position: int) -> list[cst.CSTNode]:
        """The nodes that hold an offset, innermost first."""
        chain: list[cst.CSTNode] = [self.module]
        while inner := next((child for child, span in self._children_of(chain[-1]) if position in span), None):
            chain.append(inner)
        return chain[::-1]

    def _children_of(self, node: cst.CSTNode) -> list[tuple[cst.CSTNode, range]]:
        """LibCST rebuilds a node each time that it is asked for its children, so they are kept."""
        if node not in self._children:
            placed = (child for child in node.children if child in self._positions)
            self._children[node] = [(child, range(*self.span(child))) for child in placed]
        return self._children[node]


def units(outline: Outline, positions: Iterable[int], whole_scope: bool) -> Iterator[tuple[Unit, list[int]]]:
    """Parse the statement around each offset, or else its whole function, and say which offsets each holds."""
    grouped: dict[range, list[int]] = {}
    for position in positions:
        if chain := outline.enclosing(position):
            grouped.setdefault(_extent(outline, chain, whole_scope), []).append(position)
    for lines, held in grouped.items():
        try:
            yield Unit(outline.text, outline.start_of(lines.start), outline.start_of(lines.stop)), held
        except (cst.ParserSyntaxError, cst.CSTValidationError, RecursionError):
            outline.draft.note(
                f"LibCST cannot read the code at line {lines.start}, so only the text rules were applied."
            )


def _extent(outline: Outline, chain: list[ast.stmt], whole_scope: bool) -> range:
    if whole_scope:
        functions = (node for node in chain if isinstance(node, FunctionNode))
        return next(map(lines_of, functions), range(1, outline.line_of(len(outline.text)) + 1))
    for statement in reversed(chain):
        start = outline.start_of(statement.lineno)
        opening = outline.text[start : start + statement.col_offset + 4]
        if not opening[: statement.col_offset].strip() and not opening.endswith("elif"):
            return lines_of(statement)
    return lines_of(chain[0])


def dotted(node: cst.CSTNode) -> str:
    """A callee as a dotted name, with `?` for any part that is not a name."""
    if isinstance(node, cst.Attribute):
        return f"{dotted(node.value)}.{node.attr.value}"
    return node.value if isinstance(node, cst.Name) else "?"


def string_value(node: cst.CSTNode | None) -> str | None:
    return node.raw_value if isinstance(node, cst.SimpleString) else None

"""A Python file's statements and imports, from the standard parser.

LibCST takes fifty times as long, so this outline picks the few statements that are worth giving to it.
"""

import ast
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property

from syncbot.rewrite.draft import Draft
from syncbot.text.python.parsing import parse_python

NOT_PARSED = "It does not parse as Python, so only the text rules were applied."


class Outline:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.text = draft.text
        self.tree = parse_python(self.text)
        self._starts = [0, *(match.end() for match in re.finditer(r"\r\n|\r|\n", self.text))]
        self._children = cache(lambda node: list(_blocks(node)))
        if self.tree is None:
            draft.note(NOT_PARSED)

    def line_of(self, position: int) -> int:
        return bisect_right(self._starts, position)

    def start_of(self, line: int) -> int:
        return self._starts[line - 1] if line <= len(self._starts) else len(self.text)

    def statements(self, node: ast.AST | None = None) -> Iterator[ast.stmt]:
        for child in _blocks(node or self.tree):
            yield child
            yield from self.statements(child)

    def enclosing(self, position: int) -> list[ast.stmt]:
        """The statements around an offset, outermost first."""
        line = self.line_of(position)
        chain: list[ast.stmt] = []
        while inner := self._inside(chain[-1] if chain else self.tree, line):
            chain.append(inner)
        return chain

    def _inside(self, node: ast.AST | None, line: int) -> ast.stmt | None:
        """The first statement directly inside a node that has a line."""
        children = self._children(node)
        index = bisect_right(children, line, key=lambda child: lines_of(child).stop)
        return children[index] if index < len(children) and line in lines_of(children[index]) else None

    def absolute(self, statement: ast.ImportFrom) -> str:
        """The module that a `from` import names, with a relative one resolved against the file's path."""
        package = self.draft.path.split("/")[: -statement.level] if statement.level else []
        return ".".join([*package, *([statement.module] if statement.module else [])])

    @cached_property
    def bindings(self) -> dict[str, tuple[str, ast.stmt]]:
        """For each imported name, the dotted path that it stands for and the statement that binds it."""
        found: dict[str, tuple[str, ast.stmt]] = {}
        for statement in self.statements():
            if isinstance(statement, ast.ImportFrom):
                module = self.absolute(statement)
                found |= {a.asname or a.name: (f"{module}.{a.name}", statement) for a in statement.names}
            elif isinstance(statement, ast.Import):
                found |= {a.asname: (a.name, statement) for a in statement.names if a.asname}
        return found

    @property
    def newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    def end_of_imports(self) -> int:
        """Where a new top-level import goes: after the docstring and the imports that open the file."""
        body = self.tree.body if self.tree else []
        line = lines_of(body[0]).start if body else 1
        for index, statement in enumerate(body):
            is_docstring = index == 0 and isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
            if not (is_docstring or isinstance(statement, ast.Import | ast.ImportFrom)):
                break
            line = lines_of(statement).stop
        return self.start_of(line)


def lines_of(statement: ast.stmt) -> range:
    first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
    return range(first, (statement.end_lineno or first) + 1)


def _blocks(node: ast.AST | None) -> Iterator[ast.stmt]:
    """The statements directly inside a node."""
    for name in ("body", "handlers", "cases", "orelse", "finalbody"):
        for child in getattr(node, name, ()):
            if isinstance(child, ast.stmt):
                yield child
            else:
                yield from _blocks(child)

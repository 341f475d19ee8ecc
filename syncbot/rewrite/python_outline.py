"""A draft's Python statements and imports by their offsets, from the standard parser.

LibCST takes fifty times as long, so this outline picks the few statements that are worth giving to it.
"""

import ast
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property

from syncbot.rewrite.draft import Draft
from syncbot.text.python.bindings import absolute, shorthands, source_of
from syncbot.text.python.outline import inner_statements, lines_of, statements
from syncbot.text.python.parsing import LINE_END, parse_python
from syncbot.text.python.syntax import DefinitionNode, FunctionNode, ImportNode, string

NOT_PARSED = "It does not parse as Python, so only the text rules were applied."


def defined_in(scope: ast.AST) -> set[str]:
    """The variables, parameters, functions and classes at any depth inside a node."""
    names = set()
    for node in ast.walk(scope):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, DefinitionNode) and node is not scope:
            names.add(node.name)
    return names


class Outline:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.text = draft.text
        self.tree = parse_python(self.text, git_lines=False)
        self._starts = [0, *(match.end() for match in LINE_END.finditer(self.text))]
        self._children = cache(inner_statements)
        self._defined = cache(defined_in)
        if self.tree is None:
            draft.note(NOT_PARSED)

    def line_of(self, position: int) -> int:
        return bisect_right(self._starts, position)

    def start_of(self, line: int) -> int:
        return self._starts[line - 1] if line <= len(self._starts) else len(self.text)

    def statements(self) -> Iterator[ast.stmt]:
        return (statement for statement, _ in statements(self.tree))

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
        return absolute(source_of(statement), self.draft.path)

    @cached_property
    def bindings(self) -> dict[str, tuple[str, ast.stmt]]:
        """For each imported name, the dotted path that it stands for and the statement that binds it."""
        found = shorthands(self.tree).items()
        return {name: (absolute(dotted, self.draft.path), statement) for name, (dotted, statement) in found}

    def imported(self, dotted: str) -> str:
        """A dotted name with its first part as it was imported."""
        head, dot, rest = dotted.partition(".")
        return self.bindings.get(head, (head,))[0] + dot + rest

    def is_taken(self, name: str, path: str) -> bool:
        """Whether the file binds a name, anywhere, to something other than the import of this dotted path."""
        return self.imported(name) not in (name, path) or (self.tree is not None and name in self._defined(self.tree))

    def is_local(self, name: str, position: int) -> bool:
        """Whether a function around an offset has a variable of this name."""
        return any(name in self._defined(node) for node in self.enclosing(position) if isinstance(node, FunctionNode))

    @property
    def newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    def end_of_imports(self) -> int:
        """Where a new top-level import goes: after the docstring and the imports that open the file."""
        body = self.tree.body if self.tree else []
        line = lines_of(body[0]).start if body else 1
        for index, statement in enumerate(body):
            is_docstring = index == 0 and isinstance(statement, ast.Expr) and string(statement.value) is not None
            if not (is_docstring or isinstance(statement, ImportNode)):
                break
            line = lines_of(statement).stop
        return self.start_of(line)

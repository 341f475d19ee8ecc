"""A file's statements: which lie inside which, and on what lines."""

import ast
import re
from collections.abc import Iterator

from syncbot.system.encoding import without_byte_order_mark
from syncbot.text.python.syntax import DefinitionNode, FunctionNode, children
from syncbot.text.python.tokens import DEFINITION, CodeMap, logical_lines

_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_CLOSES_ANY_STRING = "#\"\"\"#'''"  # and in code, it is a comment
_DOCSTRING_AFTER_A_HEAD = re.compile(r"(?:\)|\) ->.*|class \w+):\r?\n\s*r?(?:\"{3}|'{3})")


def lines_of(statement: ast.stmt) -> range:
    """With its decorators."""
    first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
    return range(first, (statement.end_lineno or first) + 1)


def inner_statements(node: ast.AST | None) -> list[ast.stmt]:
    """Those directly inside a module or statement, in all of its branches."""
    found: list[ast.stmt] = []
    for block in _BLOCKS:
        for child in getattr(node, block, ()):
            found += [child] if isinstance(child, ast.stmt) else child.body
    return found


def statements(tree: ast.Module | None) -> Iterator[tuple[ast.stmt, tuple[DefinitionNode, ...]]]:
    """Every statement in the order of the file, with the classes and functions around it, outermost first."""
    waiting: list[tuple[ast.stmt, tuple[DefinitionNode, ...]]] = [(each, ()) for each in inner_statements(tree)[::-1]]
    while waiting:
        statement, owners = waiting.pop()
        yield statement, owners
        if isinstance(statement, DefinitionNode):
            owners += (statement,)
        waiting += [(each, owners) for each in inner_statements(statement)[::-1]]


def split_off_functions(root: ast.AST) -> tuple[list[ast.AST], list[FunctionNode]]:
    """The nodes that a module or function has outside the functions in it, and the outermost of those functions."""
    nodes: list[ast.AST] = []
    functions: list[FunctionNode] = []
    waiting = children(root)
    while waiting:
        node = waiting.pop()
        if isinstance(node, FunctionNode):
            functions.append(node)
        else:
            nodes.append(node)
            waiting += children(node)
    return nodes, functions


def names_around(above: str, line: str) -> list[str]:
    """The classes and functions around a line, outermost first, from the text above it. That need not parse."""
    above = _without_stray_quotes(without_byte_order_mark(above))
    text = above + _CLOSES_ANY_STRING
    *earlier, last = logical_lines(text)
    begun = above[last[0] :]  # the start of the statement that the line continues, if it does
    names = [match[1]] if (match := DEFINITION.match(begun)) else []
    indent = _indent(begun or line)
    for statement in (text[start:end] for start, end in reversed(earlier)):
        if indent == 0:
            break
        if statement.strip()[:1] not in ("", "#") and _indent(statement) < indent:
            indent = _indent(statement)
            if match := DEFINITION.match(statement):
                names.append(match[1])
    return names[::-1]


def _without_stray_quotes(text: str) -> str:
    """One side of a conflict may never close a docstring. It then seems to end where the next one starts."""
    code = CodeMap(text)
    for opening in _DOCSTRING_AFTER_A_HEAD.finditer(text):
        token = code.token_at(opening.start())
        if token and token.end == opening.end():
            return text[: token.start] + _without_stray_quotes(text[token.body[0] :])
    return text


def _indent(line: str) -> int:
    """A form feed starts the count anew."""
    return len(line[: len(line) - len(line.lstrip())].rpartition("\f")[2])

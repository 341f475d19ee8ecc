"""Tells the text that only people read from the rest of a file. Whatever a program may read counts as code."""

import ast
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

import yaml

from syncbot.text import lines
from syncbot.text.language import Language
from syncbot.text.python.outline import statements
from syncbot.text.python.parsing import parse_python
from syncbot.text.python.syntax import DefinitionNode, is_wrapped, last_name
from syncbot.text.python.tokens import CodeMap
from syncbot.text.shell.words import comment_spans
from syncbot.text.spans import Span

_HIDDEN = "\0"
_DIRECTIVE = re.compile(
    r"\A#+[^\s#]|\A#+\s*(?:[a-z][\w.-]*(?::|\s?=\s?\S+\Z)|[@$%<{\[]|///|-\*-|(?:BEGIN|END|START|STOP)\b)"
    r"|(?i:coding[:=]|\b(?:noqa|nosec|nolint|nosonar|nosemgrep|noinspection|pragma|shellcheck|hadolint|yamllint)\b"
    r"|\b(?:type|fmt|isort|pylint|pyright|mypy|ruff|flake8|yapf|doctest|vim?):|-ignore\b|\{[{%]|\bdo not edit\b)"
)
_LEGAL = re.compile(r"(?i)copyright|©|\blicen[sc]e|spdx-|\bauthors?\b|\b(?:adapted|copied|derived) from")
_READS_DOCSTRINGS = re.compile(r"\.__doc__|[\"']__doc__|\bgetdoc\b|\bdocstring_parser\b|\bimport (?:fire|ply)|from ply")
_DESCRIBED_BY_A_DOCSTRING = ("BaseModel", "Schema", "Signature", "Tool")


def is_directive(comment: str) -> bool:
    """Whether a tool may act on a comment, as on `# noqa`, `#SBATCH` or `# fmt: off`. In doubt it may."""
    return _DIRECTIVE.search(comment.strip()) is not None


class Commentary:
    """One whole version of a file, with its comments and docstrings told apart."""

    def __init__(self, language: Language, text: str) -> None:
        self.text = text
        docstrings = _docstrings(text) if language == "python" else []
        pieces: list[str] = []
        position = 0
        for start, end in sorted([*docstrings, *_plain_comments(language, text)]):
            pieces += text[position:start], _HIDDEN * (end - start)
            position = end
        self._masked = "".join(pieces) + text[position:]

    def code(self, span: Span | None = None) -> str:
        """A docstring leaves its quotes, so that two stretches with the same code also end in the same state."""
        return self._masked[slice(*span or (None,))].replace(_HIDDEN, "")

    def remarks(self, span: Span) -> list[str]:
        """The commentary on each line of a stretch, which is empty on a line that has none."""
        text, masked = self.text[slice(*span)], self._masked[slice(*span)]
        starts = list(accumulate(map(len, lines.split(text)), initial=0))
        return [
            "".join(text[at] for at in range(start, end) if masked[at] == _HIDDEN).strip()
            for start, end in pairwise(starts)
        ]


def comments(language: Language, text: str) -> list[Span]:
    """Every comment, in the languages in which they can be told for certain."""
    if language == "python":
        return [(each.start, each.end) for each in CodeMap(text).commentary() if each.kind == "comment"]
    if language == "shell":
        return comment_spans(text)
    if language == "docker" and "<<" not in text:
        return [match.span(1) for match in re.finditer(r"(?m)^[ \t]*(#[^\r\n]*)", text)]
    return list(_yaml_comments(text)) if language == "yaml" else []


def _yaml_comments(text: str) -> Iterator[Span]:
    try:
        marks = [(each.start_mark, each.end_mark) for each in yaml.scan(text, Loader=yaml.BaseLoader)]
    except (yaml.YAMLError, RecursionError):
        return
    position = 0
    for start, end in ((first.index, last.index) for first, last in marks if first and last):
        yield from (match.span() for match in re.compile(r"#[^\r\n]*").finditer(text, position, start))
        position = max(position, end)


def _plain_comments(language: Language, text: str) -> Iterator[Span]:
    """Each with the space before it, or with its whole line. One directive or notice holds all comments of its run."""
    runs: list[list[Span]] = []
    for start, end in comments(language, text):
        line = text.rfind("\n", 0, start) + 1
        if before := text[line:start].rstrip(" \t"):
            runs += [[(line + len(before), end)], []]
        elif not text.endswith(("\\\n", "\\\r\n"), 0, line):  # there, a comment ends the command
            runs += [] if runs and (not runs[-1] or runs[-1][-1][1] == line) else [[]]
            runs[-1].append((line, text.find("\n", end) + 1 or len(text)))
    for run in runs:
        if not any(is_directive(text[start:end]) or _LEGAL.search(text, start, end) for start, end in run):
            yield from run


def _docstrings(text: str) -> Iterator[Span]:
    tree = parse_python(text)
    if tree is None or _READS_DOCSTRINGS.search(text):
        return
    read = [node.body[0] for node, _ in statements(tree) if isinstance(node, DefinitionNode) and _is_read(node)]
    read += tree.body[:1] if "__doc__" in text else []
    read_lines = {number for node in read for number in range(node.lineno, (node.end_lineno or 0) + 1)}
    number, position = 1, 0
    for token in CodeMap(text).commentary():
        number, position = number + text.count("\n", position, token.start), token.start
        is_plain = number not in read_lines and ">>>" not in token.text and not _LEGAL.search(token.text)
        if token.kind == "string" and is_plain:
            yield token.body


def _is_read(node: DefinitionNode) -> bool:
    """A decorator or base class may turn the docstring into a help text, a schema or a prompt."""
    bases = node.bases if isinstance(node, ast.ClassDef) else []
    has_a_docstring = ast.get_docstring(node, clean=False) is not None
    return has_a_docstring and (
        is_wrapped(node) or any(last_name(base).endswith(_DESCRIBED_BY_A_DOCSTRING) for base in bases)
    )

"""Cuts the mirror's and the fork's version of a Python file into pieces that can each be taken from either.

A function is one piece, since half of a rewritten function does not run. Each member of a class, each function inside
another, and each statement at the top of the file is a piece of its own.
"""

import ast
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from syncbot.system.encoding import split_byte_order_mark
from syncbot.text import lines
from syncbot.text.python.bindings import assigned_names, imports_of, source_of
from syncbot.text.python.outline import inner_statements, lines_of
from syncbot.text.python.summary import Import
from syncbot.text.python.syntax import DefinitionNode, FunctionNode, ImportNode, last_name, string
from syncbot.text.wording import excerpt

_END = "the end"
FUTURE = "import __future__"
_LEADING = ("__doc__", FUTURE)


@dataclass(eq=False)
class Code:
    """What one side has of a piece. It is empty if that side lacks the piece."""

    text: str = ""
    statements: list[ast.stmt] = field(default_factory=list)
    heads: list[DefinitionNode] = field(default_factory=list)
    """Definitions of which it has the first lines, but not the body."""
    lines: set[int] = field(default_factory=set)

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """Without docstrings."""
        roots: list[ast.AST] = [*self.statements]
        for head in self.heads:
            roots += [*head.decorator_list, *(head.bases if isinstance(head, ast.ClassDef) else [head.args])]
        every = [node for root in roots for node in ast.walk(root)]
        remarks = {part for node in every if _is_docstring(node) for part in ast.walk(node)}
        return [node for node in every if node not in remarks]

    @cached_property
    def imports(self) -> list[Import]:
        return [each for node in self.nodes if isinstance(node, ImportNode) for each in imports_of(node)]

    @cached_property
    def strings(self) -> set[str]:
        """Those that are no sentences."""
        return {text for text in map(string, self.nodes) if text and " " not in text}

    @cached_property
    def variables(self) -> set[str]:
        return {node.id for node in self.nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}

    @cached_property
    def attributes(self) -> set[str]:
        return {node.attr for node in self.nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load)}

    @cached_property
    def uses(self) -> set[str]:
        """The names that it may read, by `getattr` or an import too."""
        return self.variables | self.attributes | self.strings | {each.name for each in self.imports if each.name}

    @cached_property
    def keywords(self) -> set[str]:
        return {node.arg for node in self.nodes if isinstance(node, ast.keyword) and node.arg}

    @cached_property
    def calls(self) -> dict[str, set[str]]:
        """The text of its calls by the callee's last name. `f.remote()` counts as a call of `f`."""
        found: dict[str, set[str]] = {}
        for call in (node for node in self.nodes if isinstance(node, ast.Call)):
            callee = call.func
            callee = callee.value if isinstance(callee, ast.Attribute) and callee.attr == "remote" else callee
            found.setdefault(last_name(callee), set()).add(ast.dump(call))
        return found

    @cached_property
    def binds(self) -> set[str]:
        """The names that it gives to the module or class, or to the function that it is defined in."""
        if self.heads:
            return {head.name for head in self.heads}
        return {name for statement in self.statements for name in _bound_by(statement)}

    @cached_property
    def provides(self) -> set[str]:
        """Those, and the attributes that it sets on `self`."""
        stores = (node for node in self.nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store))
        return self.binds | {node.attr for node in stores if last_name(node.value) == "self"}

    @property
    def function(self) -> FunctionNode | None:
        return next((each for each in self.heads or self.statements if isinstance(each, FunctionNode)), None)

    @cached_property
    def shape(self) -> list[tuple[object, ...]]:
        """Equal for versions that differ only in comments, docstrings and layout."""
        fields = ("id", "attr", "arg", "name", "asname", "module")
        return [
            (
                type(node),
                isinstance(node, ast.Constant) and repr(node.value),
                *(getattr(node, it, None) for it in fields),
            )
            for node in self.nodes
        ]


@dataclass(eq=False)
class Piece:
    path: str
    name: str
    """Such as `Engine.start`, `TIMEOUT` or `import json`."""
    owner: "Piece | None"
    """The class or function around it."""
    mirror: Code = field(default_factory=Code)
    fork: Code = field(default_factory=Code)
    """With the lines that the new rules write."""
    written: Code = field(default_factory=Code)
    """The fork's, as it is committed."""
    is_edited: bool = False
    replaces: list["Piece"] = field(default_factory=list)
    """For a statement that only the fork has: the mirror's statements that it stands in place of."""
    reason: str | None = None
    """Why it returns to the mirror. Without one it stays as the fork has it."""

    @property
    def result(self) -> Code:
        return self.mirror if self.reason else self.fork

    @property
    def is_import(self) -> bool:
        code = self.fork if self.fork.text else self.mirror
        return not code.heads and bool(code.statements) and all(isinstance(it, ImportNode) for it in code.statements)

    @property
    def is_local(self) -> bool:
        """Whether it is defined inside a function."""
        return self.owner is not None and (self.owner.fork.function is not None or self.owner.is_local)

    @property
    def has_other_code(self) -> bool:
        """Whether the two sides differ in more than comments and layout."""
        return self.is_edited and self.mirror.shape != self.fork.shape

    @property
    def is_added(self) -> bool:
        return not self.mirror.text


class _Span(NamedTuple):
    """Whole lines, counted from 0: a statement with the comments above it."""

    label: str
    start: int
    end: int
    statements: list[ast.stmt]


class PairedFile:
    """`pieces` covers both versions whole, so that taking each from one side gives that side's text."""

    def __init__(self, path: str, mirror: tuple[str, ast.Module], fork: tuple[str, ast.Module]) -> None:
        self.path = path
        self._mark, fork_text = split_byte_order_mark(fork[0])
        mirror_text = split_byte_order_mark(mirror[0])[1]
        self._newline = "\r\n" if "\r\n" in fork_text else "\n"
        if self._newline not in mirror_text:
            mirror_text = mirror_text.replace("\n", self._newline)
        self._lines = lines.split(mirror_text), lines.split(fork_text)
        self._pieces: dict[str, Piece] = {}
        self._owners: list[Piece] = []
        self._slots: list[tuple[Piece, str, str]] = []
        spans = [_spans(tree.body, 0) for _, tree in (mirror, fork)]
        self._pair(*spans)
        ends = (
            _Span(_END, each[-1].end if each else 0, len(it), []) for each, it in zip(spans, self._lines, strict=True)
        )
        self._add(_END, *ends)
        self.pieces = list(self._pieces.values())

    def _pair(self, mirror: list[_Span], fork: list[_Span]) -> None:
        def name(span: _Span) -> str:
            if not self._owners:
                return span.label
            owner = self._owners[-1]
            is_apart = owner.fork.function is None or isinstance(span.statements[0], DefinitionNode)
            return f"{owner.name}.{span.label}" if is_apart else owner.name

        at = 0
        labels = [span.label for span in mirror], [span.label for span in fork]
        for hunk in [*lines.hunks(*labels), lines.Hunk(len(mirror), len(mirror), len(fork), len(fork))]:
            for index in range(at, hunk.start):
                self._add_both(name(mirror[index]), mirror[index], fork[index + hunk.new_start - hunk.start])
            sides = [(span, True) for span in mirror[hunk.start : hunk.end]]
            sides += [(span, False) for span in fork[hunk.new_start : hunk.new_end]]
            removed: list[Piece] = []
            for span, is_mirrors in sorted(sides, key=lambda each: _rank(each[0])):
                if is_mirrors:
                    removed.append(self._add(name(span), span, None))
                else:
                    self._add(name(span), None, span).replaces += removed
            at = hunk.end

    def _add_both(self, name: str, mirror: _Span, fork: _Span) -> None:
        one, other = mirror.statements[0], fork.statements[0]
        if not (isinstance(one, DefinitionNode) and isinstance(other, DefinitionNode) and self._has_parts(one, other)):
            self._add(name, mirror, fork)
            return
        starts = [_body_start(node, text) for node, text in zip((one, other), self._lines, strict=True)]
        heads = (span._replace(end=start, statements=[]) for span, start in zip((mirror, fork), starts, strict=True))
        piece = self._add(name, *heads)
        piece.mirror.heads.append(one)
        piece.fork.heads.append(other)
        self._owners.append(piece)
        self._pair(_spans(one.body, starts[0]), _spans(other.body, starts[1]))
        self._owners.pop()

    def _has_parts(self, one: DefinitionNode, other: DefinitionNode) -> bool:
        """Parts can be mixed only if both bodies start on a line of their own, with the same indentation."""
        firsts = (node.body[0] for node in (one, other))
        indents = {text[it.lineno - 1][: it.col_offset] for it, text in zip(firsts, self._lines, strict=True)}
        if (
            len(indents) > 1
            or indents.pop().strip()
            or isinstance(one, ast.ClassDef) != isinstance(other, ast.ClassDef)
        ):
            return False
        return isinstance(one, ast.ClassDef) or any(isinstance(it, DefinitionNode) for it in (*one.body, *other.body))

    def _add(self, name: str, mirror: _Span | None, fork: _Span | None) -> Piece:
        piece = self._pieces.setdefault(name, Piece(self.path, name, self._owners[-1] if self._owners else None))
        texts = []
        for code, span, source in zip((piece.mirror, piece.fork), (mirror, fork), self._lines, strict=True):
            texts.append("".join(source[span.start : span.end]) if span else "")
            if span:
                code.text += texts[-1]
                code.statements += span.statements
                code.lines.update(range(span.start + 1, span.end + 1))
        piece.is_edited |= texts[0] != texts[1]
        self._slots.append((piece, texts[0], texts[1]))
        return piece

    def text(self, gone: Collection[str] = ()) -> str:
        """With each piece from the side that was chosen. `gone` is the names that can no longer be imported."""
        extras = dict(self._imports_still_needed(gone))
        parts = []
        for piece, mirror, fork in self._slots:
            parts += [mirror, extras.pop(piece, "") if fork else ""] if piece.reason else [fork]
        *most, last = [part for part in parts if part] or [""]
        return self._mark + "".join(part if part.endswith("\n") else part + self._newline for part in most) + last

    def variables(self) -> set[str]:
        """What the result reads, or lists as in `__all__`."""
        return {name for piece in self.pieces for name in piece.result.variables | piece.result.strings}

    def _imports_still_needed(self, gone: Collection[str]) -> Iterator[tuple[Piece, str]]:
        """An import that returns may have brought in names for the fork's own code too."""
        bound = {name for piece in self.pieces if piece.reason for name in piece.mirror.binds}
        used = self.variables()
        for piece in (each for each in self.pieces if each.reason and each.is_import and each.fork.statements):
            first = piece.fork.statements[0]
            indent = self._lines[1][first.lineno - 1][: first.col_offset]
            needed = [it for it in piece.fork.imports if it.local_name in used - bound and it.name not in gone]
            yield piece, "".join(f"{indent}{_written(each)}{self._newline}" for each in needed)


def _written(each: Import) -> str:
    statement = f"from {each.module} import {each.name}" if each.name else f"import {each.module}"
    return f"{statement} as {each.alias}" if each.alias else statement


def _spans(body: Sequence[ast.stmt], start: int) -> list[_Span]:
    """Statements that share a line count as one. A label that is not a name gets a number when it comes again."""
    spans: list[_Span] = []
    seen: Counter[str] = Counter()
    for statement in body:
        own = lines_of(statement)
        if spans and own.start <= spans[-1].end:
            spans[-1] = spans[-1]._replace(end=own[-1], statements=[*spans[-1].statements, statement])
            continue
        label = _label(statement)
        seen[label] += not (isinstance(statement, DefinitionNode | ImportNode) or assigned_names(statement))
        label += f" ({seen[label]})" if seen[label] > 1 else ""
        spans.append(_Span(label, spans[-1].end if spans else start, own[-1], [statement]))
    return spans


def _rank(span: _Span) -> int:
    """A docstring and an import from `__future__` must stay ahead of what the other side brings."""
    return _LEADING.index(span.label) if span.label in _LEADING else len(_LEADING)


def _body_start(node: DefinitionNode, source: Sequence[str]) -> int:
    """The comments above the first statement belong to that."""
    start = lines_of(node.body[0]).start - 1
    while source[start - 1].strip()[:1] in ("", "#"):
        start -= 1
    return start


def _label(statement: ast.stmt) -> str:
    """Statements under one label are one piece. One that builds on an earlier value of its name has its own."""
    if isinstance(statement, DefinitionNode):
        roles = (
            it.attr
            for it in statement.decorator_list
            if isinstance(it, ast.Attribute) and last_name(it.value) == statement.name
        )
        return ".".join([statement.name, *roles])
    if isinstance(statement, ImportNode):
        return f"import {source_of(statement) if isinstance(statement, ast.ImportFrom) else statement.names[0].name}"
    if names := assigned_names(statement):
        read = {it.id for it in ast.walk(statement) if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Load)}
        is_derived = isinstance(statement, ast.AugAssign) or not read.isdisjoint(names)
        return ", ".join(names) + (" (changed)" if is_derived else "")
    if _is_docstring(statement):
        return "__doc__"
    if isinstance(statement, ast.Try):
        return f"try: {', '.join(sorted(set(_bound_by(statement)))) or _label(statement.body[0])}"
    return excerpt(ast.unparse(statement).partition("\n")[0])


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and string(node.value) is not None


def _bound_by(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, DefinitionNode):
        yield statement.name
    elif isinstance(statement, ImportNode):
        yield from (each.local_name for each in imports_of(statement))
    else:
        yield from assigned_names(statement)
        for inner in inner_statements(statement):
            yield from _bound_by(inner)

"""The named parts of a file: definitions, arguments, options, sections, settings and dependencies."""

import ast
import posixpath
import re
from collections.abc import Iterator
from typing import Literal

import msgspec

from syncbot.text.markdown import headings
from syncbot.text.python import syntax
from syncbot.text.python.bindings import assigned_names
from syncbot.text.python.outline import lines_of, statements
from syncbot.text.source import SourceFile

PartKind = Literal["function", "class", "constant", "field", "argument", "option", "section", "table", "dependency"]

_UNDERLINE = re.compile(r"^([=~^\"-])\1{2,}\s*$")
_TABLE = re.compile(r"^\[\[?[^\[\],]+\]\]?(?=\s*(?:#|$))")
_REQUIREMENT = re.compile(r"^[A-Za-z][\w.-]*")


class Part(msgspec.Struct, frozen=True, array_like=True):
    kind: PartKind
    name: str
    start: int
    end: int
    owner: str = ""
    """The dotted name of the class or function that holds it."""

    @property
    def key(self) -> tuple[str, str]:
        return self.owner, self.name.lower() if self.kind in ("section", "dependency") else self.name

    @property
    def dotted(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name

    @property
    def lines(self) -> range:
        return range(self.start, self.end + 1)


def outline(file: SourceFile) -> list[Part]:
    """A part comes before those inside it."""
    if file.syntax:
        return list(_python(file.syntax))
    if file.language == "markdown":
        return _spans("section", [(each.line, each.title) for each in headings(file.text) if each.title], file)
    if file.language == "rst":
        pairs = enumerate(zip(file.lines, file.lines[1:], strict=False), 1)
        return _spans("section", [(number, line) for number, (line, below) in pairs if _is_title(line, below)], file)
    if file.language == "toml":
        tables = [(number, match[0]) for number, line in enumerate(file.lines, 1) if (match := _TABLE.match(line))]
        return _spans("table", tables, file)
    return []


def dependencies(file: SourceFile) -> list[Part]:
    if not re.fullmatch(r".*requirements.*\.(?:txt|in)", posixpath.basename(file.path)):
        return []
    names = ((number, _REQUIREMENT.match(line)) for number, line in enumerate(file.lines, 1))
    return [Part("dependency", name[0], number, number) for number, name in names if name]


def _is_title(line: str, below: str) -> bool:
    return bool(line.strip()) and not _UNDERLINE.match(line) and _UNDERLINE.match(below) is not None


def _spans(kind: PartKind, starts: list[tuple[int, str]], file: SourceFile) -> list[Part]:
    ends = [start - 1 for start, _ in starts[1:]] + [len(file.lines)]
    return [Part(kind, name, start, end) for (start, name), end in zip(starts, ends, strict=False)]


def _python(tree: ast.Module) -> Iterator[Part]:
    for node, owners in statements(tree):
        lines, owner = lines_of(node), ".".join(each.name for each in owners)
        start, end = lines[0], lines[-1]
        if isinstance(node, ast.ClassDef):
            yield Part("class", node.name, start, end, owner)
        elif isinstance(node, syntax.FunctionNode):
            yield (function := Part("function", node.name, start, end, owner))
            for each in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs):
                yield Part("argument", each.arg, each.lineno, each.lineno, function.dotted)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            if (option := syntax.option(node.value)) and option.flags:
                yield Part("option", max(option.flags, key=len), start, end)
        elif not owners or isinstance(owners[-1], ast.ClassDef):
            for name in assigned_names(node):
                yield Part("field" if owner else "constant", name, start, end, owner)

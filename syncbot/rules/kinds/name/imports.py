"""Finds what a file takes from a Python package. If that is another project's, a word swap would ask it for a name
that it lacks.

A file cannot tell whose a package is. So it gives the package's *signs*: the package is upstream's own if upstream's
tree shows one of them.
"""

import ast
import posixpath
import re
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from syncbot.rewrite.draft import Draft
from syncbot.rewrite.search import compiled, own_matches
from syncbot.text.python.parsing import parse_python
from syncbot.text.python.syntax import DefinitionNode, FunctionNode, children, parameters
from syncbot.text.python.tokens import CodeMap
from syncbot.text.spans import Span, widened

_DOTTED = r"[A-Za-z_]\w*+(?:\.\w++)*+"
_MODULE = rf"{_DOTTED}(?:[ \t]++as[ \t]++\w++)?"
_IMPORT = (
    r"""(?:^(?:[ \t]*+(?:if [^:\n]*+|else|try):)?|>>>|-c ["']|;)[ \t]*+"""
    rf"(?:from[ \t]++(?P<source>{_DOTTED})[ \t]++import[ \t]*+"
    r"""(?P<names>\((?:#[^\n]*+|[^()#])*+\)|(?:\\\r?\n|[^\n#;"'`])*+)"""
    rf"""|import[ \t]++(?P<modules>{_MODULE}(?:[ \t]*+,[ \t]*+{_MODULE})*+)(?=[ \t]*+(?:[#;"'\r\n]|\Z)))"""
)
_LOADED = (
    r"""(?:(?:import_module|importorskip|__import__|find_spec)\(\s*+["']|(?:patch|setattr)\(\s*+["'](?=\w++\.)"""
    rf"""|_target_["']?: *+["']?|python[\d.]*+ -m (?=\w++\.))({_DOTTED})"""
)
_QUOTED = (
    r"""["'`]([a-z]\w*+(?:\.\w++)*?\.(?:models|integrations|backends|plugins|contrib|providers)(?:\.\w++)++)["'`:]"""
)
"""A module's path that no import explains. Other dotted names may as well be settings."""
_READ_FROM = r"""(?:get|has)attr\(\s*+(\w++)[\w.]*+,\s*+["']\Z"""
_SHOWS_PYTHON = ("python", "markdown", "rst", "shell", "docker", "yaml")
_OPEN_NAMESPACES = frozenset({"mark", "ops", "settings", "FLAGS", "g", "current_app", "request", "session_state"})
"""Objects of libraries on which their users put names of their own."""
_SOURCE_FILE = r"(?P<stem>.*?[^/.]++)(?:\.[^/]*)?\.(?:pyi?|pyx|so|pyd|proto|c|cc|cpp|cu|rs)"
_SCRIPT_FOLDERS = ("test", "tests", "examples", "scripts", "tools", "benchmarks")
_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def importable(paths: Iterable[str]) -> set[str]:
    """The signs that a tree shows: `/a` for a module or package, and `/a/b` for what a plain folder holds.

    Python does not look inside a package, so `own/plugins/other.py` does not make `other` upstream's.
    """
    stems = [match["stem"] for path in paths if (match := compiled(_SOURCE_FILE).fullmatch(path))]
    packages = {posixpath.dirname(stem) for stem in stems if stem.endswith("/__init__")}
    signs: set[str] = set()
    for parts in (stem.split("/") for stem in stems):
        for index, part in enumerate(parts):
            parent, is_file = "/".join(parts[:index]), index == len(parts) - 1
            if part in sys.stdlib_module_names and parent not in ("", "src"):
                continue
            if parent in packages and not (is_file and parts[0] in _SCRIPT_FOLDERS):
                continue
            if is_file:
                signs.update(f"/{part}{suffix}" for suffix in ("", "_pb2", "_pb2_grpc"))
            else:
                signs.add(f"/{part}" if posixpath.join(parent, part) in packages else f"/{part}/{parts[index + 1]}")
    return signs


class Taken(NamedTuple):
    package: str
    span: Span


class Imports:
    """The absolute imports of one file, and the uses of what they bind."""

    def __init__(self, draft: Draft, code_map: Callable[[], CodeMap]) -> None:
        self._text, self._language, self._code_map = draft.text, draft.language, code_map
        self.signs: dict[str, set[str]] = {}
        """By top-level package."""
        self._statements: list[Taken] = []
        self._bound: dict[str, str] = {}
        self._aliases: set[str] = set()
        for dotted in (match[1] for pattern in (_LOADED, _QUOTED) for match in own_matches(pattern, draft)):
            if not dotted.startswith(("self.", "args.", "cfg.", "config.")):
                self._add(dotted)
        for match in _import_statements(draft.text):
            group = "names" if match["source"] else "modules"
            if match["source"]:
                self._statements.append(Taken(self._add(match["source"]), match.span("source")))
            for item in compiled(rf"#.*|({_DOTTED})(?:\s++as\s++(\w++))?").finditer(draft.text, *match.span(group)):
                if name := item[1]:
                    package = self._add(f"{match['source']}.{name}" if match["source"] else name)
                    self._statements.append(Taken(package, item.span(1)))
                    self._bound[item[2] or name.partition(".")[0]] = package
                    self._aliases.update({item[2]} - {name, None})

    def _add(self, dotted: str) -> str:
        parts = dotted.split(".")
        self.signs.setdefault(parts[0], {f"/{parts[0]}"}).add("/" + "/".join(parts[:2]))
        return parts[0]

    def taken_at(self, span: Span) -> Taken | None:
        """The package that the name at this place would come from, unless a scope has its own of that name."""
        if self._language not in _SHOWS_PYTHON or not self.signs:
            return None
        index = bisect_right(self._statements, span[0], key=lambda each: each.span[0]) - 1
        if index >= 0 and span[0] < self._statements[index].span[1]:
            return self._statements[index]
        start, end = widened(self._text, span, r"\w*(?:\.\w+)*")
        steps = self._text[start:end].split(".")
        root, passed = steps[0], steps[: self._text.count(".", start, span[0])]
        if self._text.endswith((".", "/", "-", "$"), 0, start) and not self._is_code(start - 1, "-/"):
            return None
        if _OPEN_NAMESPACES.intersection(passed) or (not passed and root in self._aliases):
            return None
        if self._is_code(start):
            package = self._bound.get(root)
        elif read := compiled(_READ_FROM).search(self._text, max(0, start - 100), start):
            package = None if _OPEN_NAMESPACES.intersection(re.findall(r"\w+", read[0])) else self._bound.get(read[1])
        elif passed or compiled(r"\w*+(?:\.[A-Z]|\()").match(self._text, start) or self._is_telling(start, end):
            package = self._bound.get(root) or (root if root in self.signs else None)
        else:
            package = None
        return Taken(package, (start, end)) if package else None

    def _is_code(self, position: int, among: str = "") -> bool:
        is_wanted = not among or self._text[position] in among
        return is_wanted and self._language == "python" and self._code_map().is_code(position)

    def _is_telling(self, start: int, end: int) -> bool:
        """Outside code, a plain word may mean anything."""
        name = self._text[start:end].partition(".")[0]
        is_quoted = self._text[start - 1 : start] + self._text[end : end + 1] in ('""', "''", "``")
        return not name.isalpha() or not name[1:].islower() or (is_quoted and not name.islower())

    def is_shadowed(self, position: int) -> bool:
        """Whether the name that starts here is a parameter, a keyword, a member or a local variable."""
        if not self._is_code(position):
            return False
        line_start = self._text.rfind("\n", 0, position) + 1
        column = len(self._text[line_start:position].encode(errors="replace"))
        return (self._text.count("\n", 0, position) + 1, column) in self._own_places

    @cached_property
    def _own_places(self) -> set[tuple[int, int]]:
        tree = parse_python(self._text)
        return set(_own_places(tree)) if tree else set()


def _import_statements(text: str) -> Iterator[re.Match[str]]:
    """The pattern is slow to search for, so it is only tried from the lines that have the word."""
    position = 0
    while (word := text.find("import", position)) >= 0:
        match = compiled(_IMPORT).search(text, text.rfind("\n", position, word) + 1 or position)
        if match is None:
            return
        yield match
        position = match.end()


def _own_places(tree: ast.Module) -> Iterator[tuple[int, int]]:
    """The line and column of each name that does not refer to a module's variable or to an import."""
    pending: list[tuple[ast.AST, frozenset[str], bool]] = [(tree, frozenset(), False)]
    while pending:
        node, local, in_class = pending.pop()
        if isinstance(node, ast.Name):
            if node.id in local or (in_class and isinstance(node.ctx, ast.Store)):
                yield node.lineno, node.col_offset
        elif isinstance(node, ast.arg | ast.keyword) and node.arg:
            yield node.lineno, node.col_offset
        elif isinstance(node, DefinitionNode) and (in_class or node.name in local):
            opening = {ast.ClassDef: "class ", ast.AsyncFunctionDef: "async def "}.get(type(node), "def ")
            yield node.lineno, node.col_offset + len(opening)
        inner: list[ast.AST] = []
        names = local
        if isinstance(node, FunctionNode | ast.Lambda):
            inner = [*node.body] if isinstance(node.body, list) else [node.body]
            names = _bound_in(inner, local | {each.arg for each in parameters(node.args)})
        elif isinstance(node, _COMPREHENSIONS):
            inner, names = children(node), _bound_in([each.target for each in node.generators], local)
        inside, is_class = set(inner), isinstance(node, ast.ClassDef)
        pending += (
            (child, names, False) if child in inside else (child, local, in_class or is_class)
            for child in children(node)
        )


def _bound_in(body: list[ast.AST], around: frozenset[str]) -> frozenset[str]:
    """The names that are not imports in a scope, given those around it."""
    assigned, imported, pending = set(around), set(), list(body)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            assigned.add(node.id)
        elif isinstance(node, ast.alias):
            imported.add(node.asname or re.sub(r"\..*", "", node.name))
        elif isinstance(node, ast.Global):
            imported.update(node.names)
        if isinstance(node, DefinitionNode):
            assigned.add(node.name)
        elif not isinstance(node, _COMPREHENSIONS | ast.Lambda):
            pending += children(node)
    return frozenset(assigned - imported)

"""The meaning of a Python file: its syntax tree, with its docstrings and comments apart."""

import ast
import posixpath
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from syncbot.divergence.proofs.meaning import Docstring, Meaning, directives
from syncbot.system.encoding import encode
from syncbot.text.python.bindings import absolute, imports_of, source_of
from syncbot.text.python.outline import statements
from syncbot.text.python.parsing import parse_python
from syncbot.text.python.syntax import DefinitionNode, FunctionNode, ImportNode, string
from syncbot.text.python.tokens import CodeMap
from syncbot.text.source import SourceTree

_ACT_ON_IMPORT = {"__future__", "antigravity", "distutils", "readline", "rlcompleter", "site", "this"}
_RUNS_NOTHING = (ast.Name, ast.Constant, ast.Attribute, ast.Subscript, ast.Tuple, ast.List, ast.BinOp, ast.UnaryOp)


def python_meaning(path: str, text: str, tree: SourceTree) -> Meaning | None:
    module = parse_python(encode(text))
    if module is None:
        return None
    docstrings = _take_docstrings(module)
    at_hashes = map(CodeMap(text).token_at, (sign.start() for sign in re.finditer("#", text)))
    spans = sorted({(token.start, token.end) for token in at_hashes if token and token.kind == "comment"})
    comments = [*(text[start:end] for start, end in spans), *(each.text for each in docstrings.values())]
    try:
        shapes = [(statement, ast.dump(statement)) for statement in module.body]
    except (RecursionError, ValueError):
        return None
    order = _Order(path, tree, lists_its_names="globals()" in text or "vars()" in text)
    return Meaning(
        code=[shape for _, shape in shapes],
        proof="Python parses both to the same syntax tree.",
        comments=comments,
        directives=directives(text, spans),
        docstrings=docstrings,
        in_free_order=list(_sorted_runs(shapes, order.free_group, order.parts)),
        in_any_order=list(_sorted_runs(shapes, _group, _parts)),
    )


def _take_docstrings(module: ast.Module) -> dict[str, Docstring]:
    found: dict[str, Docstring] = {}
    seen: Counter[str] = Counter()
    holders = [(*owners, each) for each, owners in statements(module) if isinstance(each, DefinitionNode)]
    for owners in [(), *holders]:
        name, body = ".".join(each.name for each in owners), owners[-1].body if owners else module.body
        seen[name] += 1
        if body and isinstance(body[0], ast.Expr) and (text := string(body[0].value)) is not None:
            found[f"{name} {seen[name]}"] = Docstring(text, owners)
            del body[0]
    return found


def _sorted_runs(
    shapes: Sequence[tuple[ast.stmt, str]],
    group: Callable[[ast.stmt], str | None],
    parts: Callable[[ast.stmt, str], list[str]],
) -> Iterator[str]:
    """Sorts each run of statements of one group, unless two of them bind or use one name."""
    for name, members in groupby(shapes, key=lambda each: group(each[0])):
        run = list(members)
        found = [part for statement, shape in run for part in parts(statement, shape)]
        yield from sorted(found) if name and _are_independent([statement for statement, _ in run]) else found


def _are_independent(run: Sequence[ast.stmt]) -> bool:
    """`import a.b` and `import a.c` bind one name, but to the same thing."""
    imports = {
        (each.local_name, each.target.dotted)
        for node in run
        if isinstance(node, ImportNode)
        for each in imports_of(node)
    }
    bound = [*(name for name, _ in imports), *(node.name for node in run if isinstance(node, DefinitionNode))]
    heads = (part for node in run if isinstance(node, FunctionNode) for part in _head(node))
    return len(set(bound)) == len(bound) and not any(isinstance(each, ast.Name) and each.id in bound for each in heads)


def _head(function: FunctionNode) -> Iterator[ast.AST]:
    """What is evaluated when the function is defined."""
    for part in filter(None, (function.args, function.returns)):
        yield from (node for node in ast.walk(part) if isinstance(node, ast.expr))


def _group(statement: ast.stmt) -> str | None:
    return "import" if isinstance(statement, ImportNode) else "def" if isinstance(statement, DefinitionNode) else None


def _parts(statement: ast.stmt, shape: str) -> list[str]:
    if isinstance(statement, ast.ImportFrom):
        return sorted(f"{source_of(statement)} {ast.dump(each)}" for each in statement.names)
    return list(map(ast.dump, statement.names)) if isinstance(statement, ast.Import) else [shape]


class _Order:
    """Knows the statements whose order cannot matter."""

    def __init__(self, path: str, tree: SourceTree, lists_its_names: bool) -> None:
        self._path = path
        self._tree = tree
        self._lists_its_names = lists_its_names

    def free_group(self, statement: ast.stmt) -> str | None:
        if self._lists_its_names:
            return None
        if isinstance(statement, ImportNode):
            is_free = all(self._is_standard(each.module) and not each.is_star for each in imports_of(statement))
            return "import" if is_free else None
        if isinstance(statement, FunctionNode) and not statement.decorator_list:
            is_free = all(isinstance(each, _RUNS_NOTHING) for each in _head(statement))
            return "def" if is_free and not statement.name.startswith("test") else None
        return None

    def parts(self, statement: ast.stmt, shape: str) -> list[str]:
        """A name that is taken from a package may be a module, which then runs."""
        is_plain = isinstance(statement, ast.ImportFrom) and self._is_plain_module(source_of(statement))
        is_free = self.free_group(statement) or (is_plain and not self._lists_its_names)
        return _parts(statement, shape) if is_free and _are_independent([statement]) else [shape]

    def _is_standard(self, module: str) -> bool:
        top = module.partition(".")[0]
        namesakes = (posixpath.join(folder, top) for folder in ("", "src", posixpath.dirname(self._path)))
        is_hidden = any(f"{each}.py" in self._tree or f"{each}/__init__.py" in self._tree for each in namesakes)
        return top in sys.stdlib_module_names and top not in _ACT_ON_IMPORT and not is_hidden

    def _is_plain_module(self, module: str) -> bool:
        stem = absolute(module, self._path).replace(".", "/")
        file = self._tree.get(f"{stem}.py") or self._tree.get(f"src/{stem}.py")
        return file is not None and "__getattr__" not in file.text and f"{stem}/__init__.py" not in self._tree

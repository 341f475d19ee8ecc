"""The names that one statement binds. `scope_walk` follows them through a whole file."""

import ast
from collections.abc import Iterator

from syncbot.text.python.outline import statements
from syncbot.text.python.summary import Import
from syncbot.text.python.syntax import ImportNode


def imports_of(statement: ImportNode, *, guarded: bool = False) -> Iterator[Import]:
    for each in statement.names:
        if isinstance(statement, ast.Import):
            yield Import(each.name, None, each.lineno, each.asname, guarded=guarded)
        else:
            is_star = each.name == "*"
            yield Import(
                source_of(statement), None if is_star else each.name, each.lineno, each.asname, is_star, guarded
            )


def source_of(statement: ast.ImportFrom) -> str:
    """The module as it is written, with leading dots when relative."""
    return "." * statement.level + (statement.module or "")


def absolute(dotted: str, path: str) -> str:
    """A dotted name that may be relative, as the file at this path means it."""
    rest = dotted.lstrip(".")
    level = len(dotted) - len(rest)
    return ".".join(filter(None, [*path.split("/")[:-level], rest])) if level else dotted


def shorthands(tree: ast.Module | None) -> dict[str, tuple[str, ImportNode]]:
    """For each name that `from` or `as` binds in any scope, the dotted name that it stands for and its statement."""
    return {
        each.local_name: (each.dotted, statement)
        for statement, _ in statements(tree)
        if isinstance(statement, ImportNode)
        for each in imports_of(statement)
        if each.name or each.alias
    }


def assigned_names(statement: ast.stmt) -> list[str]:
    """The variables that an assignment sets or declares: all three of `a = b, c = pair`, none of `a.b = 1`."""
    if isinstance(statement, ast.Assign):
        return [name for target in statement.targets for name in _names_in(target)]
    return _names_in(statement.target) if isinstance(statement, ast.AnnAssign) else []


def _names_in(target: ast.expr) -> list[str]:
    match target:
        case ast.Name(id=name):
            return [name]
        case ast.Starred(value=inner):
            return _names_in(inner)
        case ast.Tuple(elts=items) | ast.List(elts=items):
            return [name for item in items for name in _names_in(item)]
    return []

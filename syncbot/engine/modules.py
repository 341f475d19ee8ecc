"""Lists a package's modules and their names from source, without importing any."""

import ast
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

_COMPILED_SUFFIXES = (".so", ".pyd")
# With either, a module has names that its source does not show.
_OPEN_ENDED = {"*", "__getattr__"}


def list_modules(package: str, folder: Path, without_names: Sequence[str] = ()) -> dict[str, str | None]:
    """`Surface.modules` for one package. Modules at or under `without_names` are listed without their names."""
    modules: dict[str, str | None] = {}
    for path in sorted(folder.rglob("*")):
        parts = [package, *path.relative_to(folder).parent.parts, path.name.partition(".")[0]]
        if path.suffix not in (".py", *_COMPILED_SUFFIXES) or not all(part.isidentifier() for part in parts):
            continue
        for depth in range(1, len(parts)):
            modules.setdefault(".".join(parts[:depth]), "")
        module = ".".join(parts).removesuffix(".__init__")
        is_skipped = any(f"{module}.".startswith(f"{skipped}.") for skipped in without_names)
        modules[module] = None if is_skipped or path.suffix != ".py" else _names_in(path, package)
    return modules


def _names_in(path: Path, package: str) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            names = set(_bound_names(ast.parse(path.read_bytes()).body, package))
    except (SyntaxError, ValueError, RecursionError):
        return None
    return None if names & _OPEN_ENDED else " ".join(sorted(names))


def _bound_names(statements: Iterable[ast.AST], package: str) -> Iterator[str]:
    """Names bound at the top level, under `if` and `try` too. What comes from other packages is left out."""
    for node in statements:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.ImportFrom):
            if node.level or (node.module or "").startswith(package):
                yield from (alias.asname or alias.name for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.asname for alias in node.names if alias.asname and alias.name.startswith(package))
        elif isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Store):
                yield node.id
        else:
            yield from _bound_names(ast.iter_child_nodes(node), package)


def missing_part(modules: Mapping[str, str | None], dotted: str, *, is_module: bool = False) -> str | None:
    """The shortest start of a dotted path that does not exist; None when all that can be known of it does."""
    module, *rest = dotted.split(".")
    while rest and f"{module}.{rest[0]}" in modules:
        module += f".{rest.pop(0)}"
    if not rest or rest[0].startswith("__"):
        return None
    names = modules[module]
    # Where the names are unknown, `name` or `Class.method` may be there, but `lower.case` would be a submodule.
    may_be_a_name = rest[0] in names.split() if names is not None else len(rest) == 1 or not rest[0].islower()
    return None if may_be_a_name and not is_module else f"{module}.{rest[0]}"

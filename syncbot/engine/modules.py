"""Lists a package's modules and their names from source, without importing any."""

import ast
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from syncbot.system.parallel import parallel_map
from syncbot.text.python.parsing import parse_python
from syncbot.text.python.scope_walk import ScopeWalk
from syncbot.text.python.summary import Reference

_COMPILED_SUFFIXES = (".so", ".pyd")


def list_modules(package: str, folder: Path, without_names: Sequence[str] = ()) -> dict[str, str | None]:
    """`Surface.modules` for one package. Modules at or under `without_names` are listed without their names."""
    modules: dict[str, str | None] = {}
    to_read: dict[str, Path] = {}
    for path in sorted(folder.rglob("*")):
        parts = [package, *path.relative_to(folder).parent.parts, path.name.partition(".")[0]]
        if path.suffix not in (".py", *_COMPILED_SUFFIXES) or not all(part.isidentifier() for part in parts):
            continue
        for depth in range(1, len(parts)):
            modules.setdefault(".".join(parts[:depth]), "")
        module = ".".join(parts).removesuffix(".__init__")
        is_skipped = any(f"{module}.".startswith(f"{skipped}.") for skipped in without_names)
        modules[module] = None
        to_read.pop(module, None)
        if not is_skipped and path.suffix == ".py":
            to_read[module] = path
    names = parallel_map(partial(_names_in, package=package), list(to_read.values()))
    return modules | dict(zip(to_read, names, strict=True))


def _names_in(path: Path, package: str) -> str | None:
    """Those bound at the top level, except what is imported from other packages. None if there may be more."""
    tree, walk = parse_python(path.read_bytes()), ScopeWalk()
    if tree is None:
        return None
    for node in ast.walk(tree):
        if isinstance(node, ast.ExceptHandler):
            node.name = None  # Python deletes it when the handler ends
    try:
        walk.visit(tree)
    except RecursionError:
        return None
    own = (".", package)
    names = {
        name
        for name, values in walk.module.values.items()
        for value in values
        if not isinstance(value, Reference) or (value.module.startswith(own) and value != Reference(name))
    }
    is_open_ended = "__getattr__" in names or any(module.startswith(own) for module in walk.star_imports)
    return None if is_open_ended else " ".join(sorted(names))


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

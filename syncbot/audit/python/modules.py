"""Finds the file that an import names, and tells the project's own modules from other packages'."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from syncbot.text.source import SourceTree

_SOURCE_ROOTS = ("", "src")
_COMPILED_SUFFIXES = (".pyi", ".pyx", ".so", ".c", ".cc", ".cpp", ".cu")
_TEMPLATE_SUFFIXES = (".in", ".j2", ".jinja", ".jinja2", ".mako", ".mustache", ".template", ".tmpl", ".tpl", ".erb")


def is_program(path: str) -> bool:
    """Whether a Python file is a module or a script: not a stub, nor a template that starts with a shebang."""
    return posixpath.splitext(path)[1].lower() not in (".pyi", *_TEMPLATE_SUFFIXES)


def is_stub(path: str) -> bool:
    return path.endswith(".pyi")


class Module(NamedTuple):
    path: str
    """Its file. For a namespace package, the `__init__.py` that it does not have."""


class Absent(NamedTuple):
    """A module of this project that the fork does not have."""

    stem: str
    """Where it would be, without a suffix."""


class ModuleFinder:
    def __init__(self, fork: SourceTree, references: Sequence[SourceTree]) -> None:
        """`references` are trees of the same project: what they hold is its own, even when the fork lacks it."""
        self._fork = fork
        self._trees = (fork, *references)
        self._found: dict[tuple[str, str], Module | Absent | None] = {}

    def find(self, importer: str, name: str) -> Module | Absent | None:
        """The module `name` as the file `importer` sees it; None for another package's."""
        key = posixpath.dirname(importer), name
        if key not in self._found:
            self._found[key] = self._search(*key)
        return self._found[key]

    def submodule(self, package: Module, name: str) -> Module | None:
        folder, file = posixpath.split(package.path)
        return self._at(posixpath.join(folder, name)) if file == "__init__.py" else None

    def has_compiled(self, package: Module, name: str) -> bool:
        """Whether a package has a submodule that is not written in Python, such as one known only by its stub."""
        folder, file = posixpath.split(package.path)
        return file == "__init__.py" and self._is_compiled(posixpath.join(folder, name))

    def _is_compiled(self, stem: str) -> bool:
        return any(stem + suffix in self._fork for suffix in _COMPILED_SUFFIXES)

    def _search(self, folder: str, name: str) -> Module | Absent | None:
        parts = [part for part in name.split(".") if part]
        if level := len(name) - len(name.lstrip(".")):
            return self._under(posixpath.normpath(posixpath.join(folder, *[".."] * (level - 1))), parts)
        is_package = posixpath.join(folder, "__init__.py") in self._fork
        roots = [root for root in (*_SOURCE_ROOTS, *([] if is_package else [folder])) if self._is_own(root, parts)]
        candidates = [self._under(root, parts) for root in roots]
        return next((each for each in candidates if not isinstance(each, Absent)), next(iter(candidates), None))

    def _under(self, root: str, parts: list[str]) -> Module | Absent | None:
        stem = posixpath.normpath(posixpath.join(root, *parts))
        if stem.startswith("..") or self._is_compiled(stem):
            return None
        return self._at("" if stem == "." else stem) or Absent(stem)

    def _at(self, stem: str) -> Module | None:
        package = posixpath.join(stem, "__init__.py")
        if package not in self._fork and f"{stem}.py" in self._fork:
            return Module(f"{stem}.py")
        return Module(package) if stem in self._fork.folders else None

    def _is_own(self, root: str, parts: list[str]) -> bool:
        """A plain folder such as `docker/` is no proof, as an installed package of that name would win over it."""
        top = posixpath.join(root, parts[0])
        if any(f"{top}.py" in tree or f"{top}/__init__.py" in tree for tree in self._trees):
            return True
        below = posixpath.join(top, *parts[1:2])
        return len(parts) > 1 and any(f"{below}.py" in tree or below in tree.folders for tree in self._trees)

"""The fork's modules that have to do with the engine, and what leads from one of them to another."""

import ast
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cached_property

from syncbot.text.python import syntax
from syncbot.text.python.bindings import imports_of
from syncbot.text.python.scope_walk import ClassBody
from syncbot.text.source import SourceFile, SourceTree
from syncbot.upgrade.call_forms import CallForm
from syncbot.upgrade.fork_modules import ForkModule
from syncbot.upgrade.python_modules import module_name
from syncbot.upgrade.tracing import Expression

_LONGEST_CHAIN = 3


class ForkCode:
    """Modules that import the engine, quote a path into it or define a mixin, what they import, and their importers."""

    def __init__(self, files: SourceTree, package: str, mixins: Mapping[str, str]) -> None:
        self.modules: list[ForkModule] = []
        self.mixins = mixins
        self._files = files
        self._by_name: dict[str, ForkModule] = {}
        self._waiting = {file.path: file for file in files.written_in("python")}
        uses_it = re.compile(rf"""{_import_of([package])}|["']{re.escape(package)}\.\w""")
        direct = reached = self._read(
            file for file in self._waiting.values() if uses_it.search(file.text) or self._has_a_mixin(file)
        )
        for _ in range(_LONGEST_CHAIN - 1):
            imports = re.compile(_import_of(each.name.rpartition(".")[2] for each in reached))
            reached = self._read(file for file in self._waiting.values() if reached and imports.search(file.text))
        helpers = {name for module in direct for name in _imported_by(module)}
        self._read(file for file in self._waiting.values() if not helpers.isdisjoint(self._names_of(file.path)))
        self._by_name.pop(package, None)

    def _has_a_mixin(self, file: SourceFile) -> bool:
        return any(fnmatchcase(name, glob) for name in re.findall(r"class (\w+)", file.text) for glob in self.mixins)

    def _read(self, files: Iterable[SourceFile]) -> list[ForkModule]:
        modules = [ForkModule(file) for file in files]
        for module in modules:
            del self._waiting[module.path]
            self._by_name |= dict.fromkeys(self._names_of(module.path), module)
        self.modules += modules
        return modules

    def _names_of(self, path: str) -> tuple[str, str]:
        """Without the folders above its top-level package, such as `src`, and with them."""
        folder = posixpath.dirname(path)
        while folder and f"{folder}/__init__.py" in self._files:
            folder = posixpath.dirname(folder)
        return module_name(path.removeprefix(f"{folder}/") if folder else path), module_name(path)

    def module(self, dotted: str) -> ForkModule | None:
        return self._by_name.get(dotted)

    def calls_of(self, name: str) -> list[tuple[Expression, CallForm]]:
        """The calls whose callee ends in this name, each with that callee."""
        return self._calls.get(name, [])

    def classes_with_a_base(self, name: str) -> Iterator[tuple[ForkModule, ClassBody]]:
        classes = ((module, body) for module in self.modules for body in module.classes)
        return ((module, body) for module, body in classes if name in map(syntax.last_name, body.node.bases))

    @cached_property
    def _calls(self) -> dict[str, list[tuple[Expression, CallForm]]]:
        found: dict[str, list[tuple[Expression, CallForm]]] = {}
        for module in self.modules:
            for form, _, scope, _ in module.calls:
                found.setdefault(syntax.last_name(form.callee), []).append((module.at(form.callee, scope), form))
        return found

    @cached_property
    def patches(self) -> list[tuple[Expression, ast.Attribute]]:
        """Each value that is made an attribute, and which."""
        sites = ((module, site) for module in self.modules for site in module.attributes if site.is_set)
        return [(module.at(site.value, site.scope), site.node) for module, site in sites if site.value]


def _import_of(names: Iterable[str]) -> str:
    words = "|".join(map(re.escape, sorted(set(names))))
    return rf"""(?:\b(?:from|import) [\w., ]*|import\w+\(\s*["'])\b(?:{words})\b"""


def _imported_by(module: ForkModule) -> Iterator[str]:
    for each in (each for site in module.imports for each in imports_of(site.node)):
        yield from map(module.imported, (each.module, each.dotted))

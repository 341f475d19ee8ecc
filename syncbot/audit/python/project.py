"""Follows imports and attributes from file to file."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from syncbot.audit.context import Context
from syncbot.audit.python.index import ModuleIndex, classes_of
from syncbot.audit.python.modules import Module, ModuleFinder, is_program, is_stub
from syncbot.text.python.summary import CALL, Binding, Class, Function, ModuleSummary, Reference

_BASES_THAT_ADD_NOTHING = frozenset({"abc.ABC", "typing.Generic", "typing.Protocol"})
_DEEPEST_LOOKUP = 24


class ClassAt(NamedTuple):
    path: str
    summary: Class


class Instance(NamedTuple):
    of: ClassAt


class FunctionAt(NamedTuple):
    path: str
    summary: Function
    owner: ClassAt | None = None
    """The class through which a method was reached."""
    bound: bool = False


class Missing(NamedTuple):
    """A name that its module or class is known to lack."""

    owner: Module | ClassAt
    name: str


Referent = Module | ClassAt | Instance | FunctionAt | Missing | None
"""None is whatever cannot be known, such as anything in another package."""


class Project:
    """The fork's Python files. Use `context.shared(Project)`."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self.modules = ModuleIndex(context)
        self.finder = ModuleFinder(context.fork, (context.mirror, context.earlier, *context.past))
        self._resolved: dict[tuple[str, Reference], Referent] = {}
        self._descendants: dict[ClassAt, list[ClassAt]] = {}
        self._ancestries: dict[ClassAt, list[ClassAt | None]] = {}

    def reported(self, *, with_stubs: bool = False) -> Iterator[tuple[str, ModuleSummary]]:
        """The modules to report on. A stub never runs, and uses names that only stubs have: judge it by itself."""
        for file in self._context.files("python"):
            if is_program(file.path) or (with_stubs and is_stub(file.path)):
                yield file.path, self.modules.of(file)

    @cached_property
    def elsewhere(self) -> list[tuple[str, ModuleSummary]]:
        """The mirror's and all earlier versions of the modules that the fork has changed or lacks."""
        context = self._context
        earlier = (file for tree in (*reversed(context.past), context.earlier) for file in tree.written_in("python"))
        files = [*context.carried("python"), *earlier]
        changed = (file for file in files if is_program(file.path) and not context.fork.holds(file))
        return [*context.lacking, *((file.path, self.modules.of(file)) for file in changed)]

    def classes_in(self, paths: Iterable[str]) -> list[ClassAt]:
        return [ClassAt(path, each) for path in paths for each in classes_of(self.modules[path])]

    def resolve(self, path: str, reference: Reference, depth: int = 0) -> Referent:
        """What a reference in the file at `path` names."""
        key = path, reference
        if key not in self._resolved:
            self._resolved[key] = None if depth > _DEEPEST_LOOKUP else self._follow(path, reference, depth + 1)
        return self._resolved[key]

    def _follow(self, path: str, reference: Reference, depth: int) -> Referent:
        found = self.finder.find(path, reference.module) if reference.module else Module(path)
        target: Referent = found if isinstance(found, Module) else None
        for step in reference.steps:
            if target is None or isinstance(target, Missing):
                break
            target = self.step(target, step, depth)
        return target

    def step(self, target: Referent, name: str, depth: int = 0) -> Referent:
        if name == CALL:
            return Instance(target) if isinstance(target, ClassAt) and not target.summary.wrapped else None
        match target:
            case Module():
                return self._in_module(target, name, depth)
            case ClassAt():
                return self._in_class(target, name, depth, on_instance=False)
            case Instance():
                return self._in_class(target.of, name, depth, on_instance=True)
        return None

    def _in_module(self, module: Module, name: str, depth: int) -> Referent:
        if submodule := self.finder.submodule(module, name):
            shadowed = name in self.modules[module.path].bindings
            return None if shadowed else submodule
        summary = self.modules[module.path]
        if name in summary.bindings:
            value = self._value(module.path, summary.bindings[name], depth)
            return None if isinstance(value, Missing) else value
        if not summary.readable or summary.dynamic or name.startswith("__") or depth > _DEEPEST_LOOKUP:
            return None
        for starred in summary.star_imports:
            source = self.finder.find(module.path, starred)
            found = self._in_module(source, name, depth + 1) if isinstance(source, Module) else None
            if not isinstance(found, Missing):
                return found
        return None if self.finder.has_compiled(module, name) else Missing(module, name)

    def _value(self, path: str, binding: Binding, depth: int) -> Referent:
        match binding:
            case Function():
                return FunctionAt(path, binding)
            case Class():
                return ClassAt(path, binding)
            case Reference():
                return self.resolve(path, binding, depth)
        return None

    def _in_class(self, owner: ClassAt, name: str, depth: int, *, on_instance: bool) -> Referent:
        for ancestor in self.ancestry(owner):
            if ancestor is None or ancestor.summary.wrapped or "__getattr__" in ancestor.summary.members:
                return None
            if name not in ancestor.summary.members:
                continue
            member = ancestor.summary.members[name]
            if isinstance(member, Function):
                bound = member.kind == "class" or (on_instance and member.kind == "plain")
                return FunctionAt(ancestor.path, member, owner, bound)
            value = self._value(ancestor.path, member, depth)
            return value if isinstance(value, Instance) else None
        if not on_instance and any(each and each.summary.has_metaclass for each in self.ancestry(owner)):
            return None
        return None if name.startswith("__") or name in ("remote", "options") else Missing(owner, name)

    def ancestry(self, owner: ClassAt) -> list[ClassAt | None]:
        """A class and its bases in the order of lookup; None stands for a base from another package."""
        if owner not in self._ancestries:
            self._ancestries[owner] = [None]  # What a class that inherits from itself sees.
            line: list[ClassAt | None] = [owner]
            for base in owner.summary.bases:
                line += self._base_line(owner.path, base)
            self._ancestries[owner] = [each for at, each in enumerate(line) if not each or each not in line[at + 1 :]]
        return self._ancestries[owner]

    def _base_line(self, path: str, base: Reference | None) -> list[ClassAt | None]:
        if base is None:
            return [None]
        imported = self.modules[path].bindings.get(base.steps[0])
        if isinstance(imported, Reference) and imported.then(*base.steps[1:]).dotted in _BASES_THAT_ADD_NOTHING:
            return []
        target = self.resolve(path, base)
        return self.ancestry(target) if isinstance(target, ClassAt) else [None]

    def descendants(self, owner: ClassAt) -> list[ClassAt]:
        if owner not in self._descendants:
            self._descendants[owner] = found = []
            for each in self.classes_in(self.modules.paths_about(owner.summary.name)):
                if each != owner and owner in self.ancestry(each):
                    found += [each, *self.descendants(each)]
        return self._descendants[owner]


def is_test(path: str) -> bool:
    *folders, name = path.split(posixpath.sep)
    return name.startswith("test_") or name.endswith("_test.py") or not {"test", "tests"}.isdisjoint(folders)

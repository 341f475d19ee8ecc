"""Finds what became of a module, class, function or member. Where the source does not show it, there is no answer."""

import ast
import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from syncbot.text.python import syntax
from syncbot.upgrade.python_modules import ParsedModule
from syncbot.upgrade.tracing import AbsentName, TracedClass, TracedFunction, Tracer

_KEPT_IF_RELATED = 0.35
_KEPT_IF_SURE = 0.5
_ALIKE_IF_RENAMED = 0.6
_LEAD = 0.1
_FEWEST_WORDS = 6
_NAMES_ASKED = 12
_NEGATIONS = frozenset({"no", "not", "non", "disable", "disabled", "without", "skip"})
_OPPOSITES = "on/off min/max start/stop start/finish start/end begin/end get/set open/close pause/resume send/recv "
_OPPOSITES += "send/receive encode/decode encoder/decoder load/unload load/save sleep/wake input/output read/write"


class Successor(NamedTuple):
    dotted: str
    is_sure: bool = False
    """It has the same name and much the same code, and nothing else has."""


class Successors:
    def __init__(self, before: Tracer, after: Tracer) -> None:
        self._before, self._after = before, after
        self._modules: dict[str, Successor | None] = {}
        self._names: dict[str, Successor | None] = {}

    def of(self, dotted: str) -> Successor | None:
        """For a path that only the old release has, of any depth."""
        if dotted in self._before.files.paths:
            return self.module(dotted)
        holder, _, name = dotted.rpartition(".")
        if holder in self._before.files.paths:
            if dotted not in self._names:
                self._names[dotted] = self._moved(holder, name) or self._renamed(holder, name)
            return self._names[dotted]
        owner = self._after.dotted(holder)
        if isinstance(owner, AbsentName) and (moved := self.of(holder)):
            if not isinstance(self._after.dotted(f"{moved.dotted}.{name}"), AbsentName):
                return Successor(f"{moved.dotted}.{name}")
            owner = self._after.dotted(moved.dotted)
        earlier = self._before.dotted(holder)
        if isinstance(earlier, TracedClass) and isinstance(owner, TracedClass):
            return self.member(earlier, owner, name)
        return None

    def module(self, name: str) -> Successor | None:
        """Where most of what it defined is now."""
        if name not in self._modules:
            old = self._before.files.parsed(name)
            names = list(old.definitions if old else ())[:_NAMES_ASKED]
            homes = Counter(found.dotted.rpartition(".")[0] for each in names if (found := self._moved(name, each)))
            home, votes = next(iter(homes.most_common(1)), ("", 0))
            is_most = votes > len(names) / 2 and home != name
            self._modules[name] = Successor(home, votes == len(names)) if is_most else self._namesake(name)
        return self._modules[name]

    def _namesake(self, name: str) -> Successor | None:
        """A new module of the same last name, with much the same text or the same modules under it."""
        old, new = self._before.files, self._after.files
        end = f".{name.rpartition('.')[2]}"
        added = [each for each in new.paths if each.endswith(end) and each not in old.paths]

        def content(tracer: Tracer, module: str) -> set[str]:
            inner = {each.removeprefix(module) for each in tracer.files.paths if each.startswith(f"{module}.")}
            return inner or set(re.findall(r"\w+", tracer.files.text(module)))

        scores = {each: _kept(content(self._before, name), content(self._after, each)) for each in added}
        return Successor(best) if (best := _clearly_best(scores, _ALIKE_IF_RENAMED)) else None

    def _moved(self, module: str, name: str) -> Successor | None:
        old = self._before.dotted(f"{module}.{name}")
        node = old.node if isinstance(old, TracedClass | TracedFunction) else None
        origin = old.module.name if isinstance(old, TracedClass | TracedFunction) else module
        if node and origin != module and not isinstance(self._after.dotted(f"{origin}.{node.name}"), AbsentName):
            return Successor(f"{origin}.{node.name}", node.name == name)
        # A namesake that was there all along is something else.
        homes = [each for each in self._after.files.defining(name) if each not in self._before.files.defining(name)]
        if node is None:
            is_telling = len(homes) == 1 and len(self._before.files.defining(name)) == 1
            return Successor(f"{homes[0]}.{name}") if is_telling else None
        found = {each: parsed.definitions.get(name) for each in homes if (parsed := self._after.files.parsed(each))}
        scores = {each: _kept(_words(node), _words(new)) for each, new in found.items() if new}
        best = _clearly_best(scores, _KEPT_IF_RELATED)
        return Successor(f"{best}.{name}", len(scores) == 1 and scores[best] >= _KEPT_IF_SURE) if best else None

    def _renamed(self, module: str, name: str) -> Successor | None:
        old = self._before.dotted(f"{module}.{name}")
        if not isinstance(old, TracedClass | TracedFunction):
            return None
        origin = old.module.name
        moved = Successor(origin) if origin in self._after.files.paths else self.module(origin)
        new = self._after.files.parsed(moved.dotted) if moved else None
        added = {
            each: node for each, node in (new.definitions if new else {}).items() if each not in old.module.definitions
        }
        best = _most_alike(old.node, added)
        return Successor(f"{new.name}.{best}") if new and best else None

    def member(self, before: TracedClass, after: TracedClass, name: str) -> Successor | None:
        """A new method with much the same code, or one of the same name that a class in the same module has gained."""
        old = self._before.member(before, name)
        if not isinstance(old, TracedFunction):
            return None
        added = {
            each.name: each
            for above in self._after.ancestry(after)
            for each in above.node.body
            if isinstance(each, syntax.FunctionNode) and isinstance(self._before.member(before, each.name), AbsentName)
        }
        engines = next(each for each in self._after.ancestry(after) if each.module.is_engine)
        if best := _most_alike(old.node, added):
            return Successor(f"{engines.dotted}.{best}")
        gained = [each for each in _methods_named(engines.module, name) if self._is_new(each)]
        return Successor(gained[0]) if len(gained) == 1 else None

    def _is_new(self, dotted: str) -> bool:
        return isinstance(self._before.dotted(dotted), AbsentName)


def _methods_named(module: ParsedModule, name: str) -> list[str]:
    owners = (body for body in module.classes if (id(body.scope), name) in module.declarations)
    functions = [f"{module.name}.{name}"] if name in module.definitions else []
    return [*functions, *(f"{module.name}.{body.node.name}.{name}" for body in owners)]


def _words(node: ast.AST) -> set[str]:
    """The names that a definition uses, without its own."""
    named = (getattr(each, field, None) for each in ast.walk(node) for field in ("id", "attr", "arg", "name"))
    return {each for each in named if isinstance(each, str)} - {getattr(node, "name", ""), "self", "cls"}


def _kept(old: set[str], new: set[str]) -> float:
    return len(old & new) / len(old) if old else 1.0


def _most_alike(old: ast.AST, added: Mapping[str, syntax.DefinitionNode]) -> str | None:
    """A short definition is like too many others, so there the names must be alike as well."""
    words = _words(old)
    scores = {
        name: min(_kept(words, _words(node)), _kept(_words(node), words))
        for name, node in added.items()
        if isinstance(node, ast.ClassDef) == isinstance(old, ast.ClassDef)
        and not are_opposites(getattr(old, "name", ""), name)
        and (len(words) >= _FEWEST_WORDS or _kept(name_parts(getattr(old, "name", "")), name_parts(name)) >= 0.5)
    }
    return _clearly_best(scores, _ALIKE_IF_RENAMED)


def name_parts(name: str) -> set[str]:
    """The words of a name in any style."""
    return {each.casefold() for each in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+", name)}


def are_opposites(one: str, other: str) -> bool:
    """Such names are alike, and so is their code, but one never stands in for the other."""
    differing = name_parts(one) ^ name_parts(other)
    return len(differing & _NEGATIONS) == 1 or any(set(pair.split("/")) <= differing for pair in _OPPOSITES.split())


def _clearly_best(scores: Mapping[str, float], least: float) -> str | None:
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    has_lead = len(ranked) == 1 or (len(ranked) > 1 and scores[ranked[0]] - scores[ranked[1]] >= _LEAD)
    return ranked[0] if has_lead and scores[ranked[0]] >= least else None

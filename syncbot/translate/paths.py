"""Where an upstream path goes in the fork, and how it is treated there."""

import posixpath
import re
from typing import NamedTuple

from syncbot.rewrite.draft import Draft
from syncbot.rules.model import (
    TREATMENT_KINDS,
    ExcludeRule,
    NameRule,
    OwnRule,
    PathRule,
    PrecedenceRule,
    ProtectRule,
    Rule,
    Treatment,
    listed,
)
from syncbot.rules.ruleset import RuleSet, any_pattern, in_scope
from syncbot.translate.names import Names
from syncbot.translate.patterns import protect

_BY_PRECEDENCE: dict[str, Treatment] = {"ours": "owned", "theirs": "theirs", "drop": "dropped", "merge": "carried"}
# Spellings of .git that some file systems treat as the same folder, and the code points that macOS ignores.
_GIT_FOLDER = re.compile(r"(\.git|git~1)[. ]*(:.*)?", re.IGNORECASE | re.DOTALL)
_IGNORED_CHARACTERS = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")


class Placement(NamedTuple):
    path: str
    treatment: Treatment
    rule: str | None
    """The rule behind the treatment."""


def is_safe(path: str) -> bool:
    """Whether a path stays inside the work tree, and outside .git and .syncbot."""
    plain = _IGNORED_CHARACTERS.sub("", path)
    parts = re.split(r"[/\\]", plain)
    if parts[0].lower().rstrip(". ") == ".syncbot" or any(part in ("", ".", "..") for part in plain.split("/")):
        return False
    return not any(_GIT_FOLDER.fullmatch(part) for part in parts)


def covers(rule: Rule, *paths: str) -> bool:
    """Whether a rule's scope holds a file, under upstream's path or the fork's."""
    return in_scope(listed(rule.scope), *paths)


class Paths:
    """The rules, as they apply to paths."""

    def __init__(self, rules: RuleSet) -> None:
        self._moves = sorted(rules.of(PathRule), key=lambda rule: len(rule.source.rstrip("/")))[::-1]
        self._name_rules = rules.of(NameRule)
        self._names: dict[tuple[str, ...], Names] = {}
        self._protections = rules.of(ProtectRule)
        self._treatments = [rule for rule in reversed(rules.rules) if isinstance(rule, TREATMENT_KINDS)]
        self._treated = any_pattern(tuple(pattern for rule in self._treatments for pattern in listed(rule.scope)))
        self._placed: dict[str, Placement] = {}

    def translate(self, path: str) -> str:
        for move in self._moves:
            old = move.source.rstrip("/")
            if f"{path}/".startswith(f"{old}/") and covers(move, path):
                return self._renamed(move.to.rstrip("/") + path.removeprefix(old), path)
        return self._renamed(path, path)

    def _renamed(self, text: str, path: str) -> str:
        rules = [rule for rule in self._name_rules if covers(rule, path)]
        key = tuple(rule.id for rule in rules)
        if key not in self._names:
            self._names[key] = Names(rules)
        if not self._names[key].pattern.search(text):
            return text
        draft = Draft(path, text, "python")  # a path is no prose
        protect(draft, [rule for rule in self._protections if covers(rule, path)])
        self._names[key].apply(draft)
        return draft.text

    def place(self, upstream_path: str) -> Placement:
        if upstream_path not in self._placed:
            self._placed[upstream_path] = self._place(upstream_path)
        return self._placed[upstream_path]

    def _place(self, upstream_path: str) -> Placement:
        path = self.translate(upstream_path)
        if not is_safe(path):
            return Placement(path, "unsafe", None)
        for rule in self._treatments if self._treated.search(upstream_path) or self._treated.search(path) else ():
            if not (isinstance(rule, OwnRule) and rule.sections) and covers(rule, upstream_path, path):
                return Placement(path, _treatment(rule), rule.id)
        return Placement(path, "carried", None)

    def link_target(self, upstream_path: str, target: str) -> str:
        """The target of a symbolic link, such that it leads to the translation of what it led to."""
        resolved = posixpath.normpath(posixpath.join(posixpath.dirname(upstream_path), target))
        if not is_safe(resolved):
            return target
        folder, wanted = posixpath.dirname(self.translate(upstream_path)), self.translate(resolved)
        for spelling in (target, self._renamed(target, resolved)):
            if posixpath.normpath(posixpath.join(folder, spelling)) == wanted:
                return spelling
        return posixpath.relpath(f"/{wanted}", f"/{folder}")


def _treatment(rule: Rule) -> Treatment:
    if isinstance(rule, PrecedenceRule):
        return _BY_PRECEDENCE[rule.take]
    if isinstance(rule, ExcludeRule):
        return "excluded"
    return "owned" if isinstance(rule, OwnRule) else "patch"

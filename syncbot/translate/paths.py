"""Where an upstream path goes in the fork, and how it is treated there."""

import json
import posixpath
import re
from collections.abc import Collection
from itertools import starmap

from syncbot.rewrite.draft import Draft
from syncbot.rules.fields import listed
from syncbot.rules.rule import Placement, Stage, in_turn
from syncbot.rules.ruleset import RuleSet
from syncbot.rules.scope import any_pattern, is_within
from syncbot.system.cache import Cache, digest
from syncbot.translate.passes import Passes

# Spellings of .git that some file systems treat as the same folder, and the code points that macOS ignores.
_GIT_FOLDER = re.compile(r"(\.git|git~1)[. ]*(:.*)?", re.IGNORECASE | re.DOTALL)
_IGNORED_CHARACTERS = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")


def is_safe(path: str) -> bool:
    """Whether a path stays inside the work tree, and outside .git and .syncbot."""
    plain = _IGNORED_CHARACTERS.sub("", path)
    parts = re.split(r"[/\\]", plain)
    if parts[0].lower().rstrip(". ") == ".syncbot" or any(part in ("", ".", "..") for part in plain.split("/")):
        return False
    return not any(_GIT_FOLDER.fullmatch(part) for part in parts)


class Paths:
    """The rules, as they apply to paths."""

    def __init__(self, rules: RuleSet) -> None:
        self._digest = rules.digest
        latest_first = rules.rules[::-1]
        moves = ((rule, old, new) for rule in latest_first for old, new in rule.moves().items())
        self._moves = sorted(moves, key=lambda move: -len(move[1]))
        self._passes = Passes(rules.rules, (Stage.PROTECTION, Stage.NAMES))
        self._treatments = [(rule, treatment) for rule in latest_first if (treatment := rule.treatment())]
        self._treated = any_pattern(tuple(pattern for rule, _ in self._treatments for pattern in listed(rule.scope)))
        self._placed: dict[str, Placement] = {}

    def translate(self, path: str) -> str:
        for rule, old, new in self._moves:
            if is_within(path, old) and rule.covers(path):
                return self._renamed(new + path.removeprefix(old), path)
        return self._renamed(path, path)

    def _renamed(self, text: str, path: str) -> str:
        passes = self._passes.for_file(path)
        draft = Draft.of_name(text, path)
        passes[Stage.NAMES](draft)
        if draft.text != text:  # protecting takes longer, and most paths have no name to protect
            draft = Draft.of_name(text, path)
            in_turn(passes.values())(draft)
        return draft.text

    def place(self, upstream_path: str) -> Placement:
        if upstream_path not in self._placed:
            self._placed[upstream_path] = self._place(upstream_path)
        return self._placed[upstream_path]

    def place_all(self, upstream_paths: Collection[str]) -> None:
        """Places the paths of a whole tree through the cache, ahead of `place`."""
        if new := [path for path in upstream_paths if path not in self._placed]:
            stored = Cache("paths").text_of(digest(self._digest, *new), lambda: json.dumps([*map(self._place, new)]))
            self._placed.update(zip(new, starmap(Placement, json.loads(stored)), strict=True))

    def _place(self, upstream_path: str) -> Placement:
        path = self.translate(upstream_path)
        if not is_safe(path):
            return Placement(path, "unsafe", None)
        if self._treated.search(upstream_path) or self._treated.search(path):
            for rule, treatment in self._treatments:
                if rule.covers(upstream_path, path):
                    return Placement(path, treatment, rule.id)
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

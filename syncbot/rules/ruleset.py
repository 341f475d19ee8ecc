"""A folder of rule files, loaded and checked as a whole."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from pathspec import GitIgnoreSpec

from syncbot.errors import SyncbotError
from syncbot.formats import documents
from syncbot.git.runner import Git
from syncbot.rules.model import SCOPE_ONLY_KINDS, FlagFamilyRule, FlagRule, NameRule, PathRule, Rule, RuleFile, listed
from syncbot.system.cache import digest

R = TypeVar("R", bound=Rule)

EVERYWHERE = ("**",)
_SUFFIXES = (".yaml", ".yml")


class RuleLocation(NamedTuple):
    """Where a rule is written."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@cache
def _spec(scope: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(scope)


@cache
def any_pattern(patterns: tuple[str, ...]) -> re.Pattern[str]:
    """Finds the paths that any of the patterns speaks of. It is one test in place of many for all the others."""
    expressions = (pattern.regex.pattern for pattern in _spec(patterns).patterns if pattern.regex)
    return re.compile("|".join(re.sub(r"\(\?P<\w+>", "(?:", str(each)) for each in expressions) or "(?!)")


def in_scope(scope: Iterable[str], *spellings: str) -> bool:
    """Whether .gitignore patterns take in a file under one of its paths, and a `!` leaves it out under none."""
    patterns = tuple(scope)
    if patterns == EVERYWHERE:
        return True
    if not any(map(any_pattern(patterns).search, spellings)):
        return False
    verdicts = [_spec(patterns).check_file(path, separators=("/",)).include for path in dict.fromkeys(spellings)]
    return True in verdicts and False not in verdicts


def rule_files(folder: Path) -> dict[str, bytes]:
    """The rule files below a folder, by their path from it."""
    paths = (path for path in folder.rglob("*") if path.suffix in _SUFFIXES and path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


class RuleSet:
    """Rules in order: folders first, then the files beside them, so that a fork's own files come after the packs."""

    def __init__(self, files: Mapping[str, bytes], label: str = "") -> None:
        self.files = dict(sorted(files.items(), key=lambda item: ("/" not in item[0], item[0])))
        self.digest = digest(*(part for name, data in self.files.items() for part in (name, data)))
        self.origins: dict[str, RuleLocation] = {}
        self._rules: dict[str, Rule] = {}
        self._label = label
        disabled: dict[str, RuleLocation] = {}
        for name, data in self.files.items():
            document = documents.parse(data, f"{label}/{name}" if label else name)
            content = document.convert(RuleFile)
            for index, rule in enumerate(content.rules):
                self._add(rule, content, RuleLocation(document.name, document.line("rules", index)))
            for index, rule_id in enumerate(content.disable):
                disabled[rule_id] = RuleLocation(document.name, document.line("disable", index))
        for rule_id, origin in disabled.items():
            if self._rules.pop(rule_id, None) is None:
                raise _error(f"there is no rule `{rule_id}` to disable", "Correct the id or remove it.", origin)
        self._check_flags()

    @classmethod
    def from_folder(cls, folder: Path, label: str = "") -> Self:
        return cls(rule_files(folder), label or str(folder))

    @classmethod
    def from_tree(cls, git: Git, tree: str, label: str) -> Self:
        """The rules in a git tree, such as those of an earlier sync."""
        entries = {path: entry for path, entry in git.tree(tree).items() if path.endswith(_SUFFIXES)}
        blobs = git.blobs(entry.oid for entry in entries.values())
        return cls({path: blobs[entry.oid] for path, entry in entries.items()}, label)

    def _add(self, rule: Rule, content: RuleFile, origin: RuleLocation) -> None:
        if rule.id in self._rules:
            raise _error(f"the id `{rule.id}` is taken by {self.origins[rule.id]}", "Give it another id.", origin)
        if isinstance(rule, SCOPE_ONLY_KINDS) and not rule.scope:
            raise _error(f"`{rule.id}` names no paths", "Give it a `scope:` such as `[/docs/blog/]`.", origin)
        rule.scope = listed(rule.scope or content.scope)
        try:
            in_scope(rule.scope, "")
        except ValueError as error:
            raise _error(f"`{rule.id}` has a bad scope: {error}", "Write it as in .gitignore.", origin) from None
        self._rules[rule.id] = rule
        self.origins[rule.id] = origin

    def _check_flags(self) -> None:
        families = self.of(FlagFamilyRule)
        if len(families) > 1:
            raise _error(
                f"`{families[1].id}` is a second flag-family",
                f"Keep one, or list `{families[0].id}` under `disable`.",
                self.origins[families[1].id],
            )
        for rule in () if families else self.of(FlagRule):
            if not all(name.startswith("--") for name in rule.names):
                raise _error(
                    f"`{rule.id}` names a flag without its prefix, but there is no flag-family rule",
                    "Write the whole flag, with `--`, or add a flag-family rule.",
                    self.origins[rule.id],
                )

    @property
    def rules(self) -> list[Rule]:
        return list(self._rules.values())

    def get(self, rule_id: str) -> Rule | None:
        return self._rules.get(rule_id)

    def of(self, kind: type[R]) -> list[R]:
        return [rule for rule in self._rules.values() if isinstance(rule, kind)]

    def names_only(self) -> "RuleSet":
        """These rules as plain word substitution would apply them: what an adopted fork is assumed to have used."""
        plain = RuleSet({}, self._label)
        plain.digest = digest(self.digest, "names only")
        plain.origins = self.origins
        for rule in self.rules:
            if isinstance(rule, (PathRule, *SCOPE_ONLY_KINDS)) or (isinstance(rule, NameRule) and rule.match != "word"):
                plain._rules[rule.id] = rule
        return plain


def _error(cause: str, fix: str, origin: RuleLocation) -> SyncbotError:
    return SyncbotError(cause, fix, file=origin.file, line=origin.line)

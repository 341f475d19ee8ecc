"""A folder of rule files, loaded and checked as a whole."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from syncbot.errors import InvalidValueError, SyncbotError
from syncbot.formats import documents
from syncbot.formats.pattern_sources import note_patterns
from syncbot.git.runner import Git
from syncbot.rules.fields import listed
from syncbot.rules.rule import Rule
from syncbot.rules.rule_file import RuleFile
from syncbot.rules.scope import in_scope
from syncbot.system.cache import digest

R = TypeVar("R", bound=Rule)

_SUFFIXES = (".yaml", ".yml")


class RuleLocation(NamedTuple):
    """Where a rule is written."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


def rule_files(folder: Path) -> dict[str, bytes]:
    """The rule files below a folder, by their path from it."""
    paths = (path for path in folder.rglob("*") if path.suffix in _SUFFIXES and path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def file_order(name: str) -> tuple[bool, str]:
    """Folders first, then the files beside them, so that a fork's own files come after the packs."""
    return "/" not in name, name


class RuleSet:
    """Rules in the order of their files."""

    def __init__(self, files: Mapping[str, bytes], label: str = "", *, is_current: bool = True) -> None:
        self.files = {name: files[name] for name in sorted(files, key=file_order)}
        self.digest = digest(*(part for name, data in self.files.items() for part in (name, data)))
        self.origins: dict[str, RuleLocation] = {}
        self._rules: dict[str, Rule] = {}
        self._label = label
        disabled: dict[str, RuleLocation] = {}
        for name, data in self.files.items():
            document = documents.parse(data, f"{label}/{name}" if label else name)
            if is_current:
                note_patterns(document)
            content = document.convert(RuleFile)
            for index, rule in enumerate(content.rules):
                self._add(rule, content, RuleLocation(document.name, document.line("rules", index)))
            for index, rule_id in enumerate(content.disable):
                disabled[rule_id] = RuleLocation(document.name, document.line("disable", index))
        for rule_id, origin in disabled.items():
            if self._rules.pop(rule_id, None) is None:
                raise _error(f"there is no rule `{rule_id}` to disable", "Correct the id or remove it.", origin)
        self._check_together()

    @classmethod
    def from_folder(cls, folder: Path, label: str = "") -> Self:
        return cls(rule_files(folder), label or str(folder))

    @classmethod
    def from_tree(cls, git: Git, tree: str, label: str) -> Self:
        """The rules in a git tree, such as those of an earlier sync."""
        entries = {path: entry for path, entry in git.tree(tree).items() if path.endswith(_SUFFIXES)}
        blobs = git.blobs(entry.oid for entry in entries.values())
        return cls({path: blobs[entry.oid] for path, entry in entries.items()}, label, is_current=False)

    def _add(self, rule: Rule, content: RuleFile, origin: RuleLocation) -> None:
        if rule.id in self._rules:
            raise _error(f"the id `{rule.id}` is taken by {self.origins[rule.id]}", "Give it another id.", origin)
        if rule.stage is None and not rule.scope:
            raise _error(f"`{rule.id}` names no paths", "Give it a `scope:` such as `[/docs/blog/]`.", origin)
        rule.scope = listed(rule.scope or content.scope)
        try:
            in_scope(rule.scope, "")
        except ValueError as error:
            raise _error(f"`{rule.id}` has a bad scope: {error}", "Write it as in .gitignore.", origin) from None
        self._rules[rule.id] = rule
        self.origins[rule.id] = origin

    def _check_together(self) -> None:
        rules = self.rules
        for rule in rules:
            try:
                rule.check_among(rules)
            except InvalidValueError as error:
                raise _error(error.cause, error.fix, self.origins[rule.id]) from None

    @property
    def rules(self) -> list[Rule]:
        return list(self._rules.values())

    def get(self, rule_id: str) -> Rule | None:
        return self._rules.get(rule_id)

    def of(self, kind: type[R]) -> list[R]:
        return kind.among(self._rules.values())

    def names_only(self) -> "RuleSet":
        """These rules as plain word substitution would apply them: what an adopted fork is assumed to have used."""
        return self._derived("names only", (rule.unguarded() for rule in self.rules if rule.is_plain_renaming()))

    def followed_since(self, earlier: "RuleSet | None") -> "RuleSet":
        """What the fork's files follow: the rules of the last sync, and the new ones that are applied already."""
        followed = earlier or self.names_only()
        applied = [rule for rule in self.rules if rule.already_applied and followed.get(rule.id) is None]
        if not applied:
            return followed
        # Where two rules claim one text the later wins, so each new rule needs its place among the others.
        order = {rule_id: position for position, rule_id in enumerate(self._rules)}
        rules = sorted([*followed.rules, *applied], key=lambda rule: order.get(rule.id, -1))
        return self if rules == self.rules else self._derived(f"since {followed.digest}", rules)

    def unguarded(self) -> "RuleSet":
        """These rules, with names swapped in licences, addresses and data too."""
        return self._derived("unguarded", (rule.unguarded() for rule in self.rules))

    def _derived(self, name: str, rules: Iterable[Rule]) -> "RuleSet":
        derived = RuleSet({}, self._label)
        derived.digest = digest(self.digest, name)
        derived.origins = self.origins
        derived._rules = {rule.id: rule for rule in rules}
        return derived


def _error(cause: str, fix: str, origin: RuleLocation) -> SyncbotError:
    return SyncbotError(cause, fix, file=origin.file, line=origin.line)

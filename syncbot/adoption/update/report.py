"""What `rules update` reports."""

from typing import Literal

import msgspec

from syncbot.rulecheck.examples import Problem

UpdateAnswer = Literal["ours", "theirs", "both"]
UpdateConflictKind = Literal["both-changed", "both-added", "removed", "uncertain", "clash", "revived"]
BaseSource = Literal["record", "history", "files", "uncertain"]


class UpdatedRule(msgspec.Struct):
    id: str
    change: Literal["added", "changed", "removed", "renamed", "moved", "switched-on", "switched-off"]
    file: str
    detail: str = ""
    """The keys that changed, or the earlier id or file."""


class KeptRule(msgspec.Struct):
    """A decision of the fork that stays."""

    id: str
    reason: str
    hides_a_change: bool = False
    """The shipped rule has changed, and the fork does not get that."""


class UpdatedSetting(msgspec.Struct):
    """An entry of a ledger, or a key of the config."""

    file: str
    key: str
    change: Literal["added", "changed", "removed"]


class UpdateConflict(msgspec.Struct, kw_only=True):
    id: str
    kind: UpdateConflictKind
    file: str
    message: str
    base: str | None = None
    ours: str | None = None
    theirs: str | None = None
    choices: dict[UpdateAnswer, str]
    """What each answer does."""
    answer: UpdateAnswer | None = None


class MirrorHunk(msgspec.Struct):
    line: int
    """In the new mirror."""
    before: list[str]
    after: list[str]
    rules: list[str]


class MirrorChange(msgspec.Struct):
    path: str
    upstream_path: str
    rules: list[str]
    placement: str | None
    """How its path or treatment changes, if it does."""
    hunks: list[MirrorHunk]


class RulesUpdate(msgspec.Struct, kw_only=True):
    state: Literal["up-to-date", "conflicts", "dry-run", "staged"] = "up-to-date"
    profile: str | None = None
    """None for a fork that uses no shipped pack."""
    base: BaseSource | None = None
    """What shows the shipped text that the fork started from."""
    rules: list[UpdatedRule] = []
    kept: list[KeptRule] = []
    settings: list[UpdatedSetting] = []
    conflicts: list[UpdateConflict] = []
    """Until each has an answer, the rest of the report supposes `ours`."""
    problems: list[Problem] = []
    """The examples that fail only with the update."""
    files: list[str] = []
    mirror: list[MirrorChange] = []
    """At the cutoff."""
    needs_the_runtime: bool = False
    """The new rules are for a newer runtime, which the next merge brings."""

    @property
    def open_conflicts(self) -> list[UpdateConflict]:
        return [each for each in self.conflicts if each.answer is None]

"""Decides for each rule, by its id, what it says after the update and whether it is switched on."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn

from syncbot.adoption.update.answers import TakenSides
from syncbot.adoption.update.renames import folder_of
from syncbot.adoption.update.report import KeptRule, UpdateAnswer, UpdateConflict, UpdateConflictKind
from syncbot.adoption.update.rule_folder import FiledRule, RuleFolder, meaning_of
from syncbot.fork.repository import RULES
from syncbot.formats.three_way import Disagreement, merge_data

MESSAGES: dict[UpdateConflictKind, str] = {
    "both-changed": "The fork has changed it, and so has the shipped version.",
    "both-added": "The fork has its own, and now one is shipped.",
    "removed": "The fork has changed it, and it is no longer shipped.",
    "uncertain": "It differs from the shipped one, and nothing shows whether the fork made it so.",
}


def conflict_kind(bases: Sequence[Any], ours: Any, theirs: Any) -> UpdateConflictKind:
    if ours in bases or theirs in bases:
        return "uncertain"
    return "removed" if theirs is None else "both-changed" if any(bases) else "both-added"


class MergedRules:
    """`rules` has each as the side that it was taken from wrote it, and `disabled` the ids that are switched off."""

    def __init__(self, bases: Sequence[RuleFolder], ours: RuleFolder, theirs: RuleFolder, sides: TakenSides) -> None:
        self.bases, self.ours, self.theirs, self._sides = bases, ours, theirs, sides
        self.rules: dict[str, FiledRule] = {}
        self.kept: list[KeptRule] = []
        self.own_ids: dict[str, str] = {}
        """The new ids of the fork's rules that made way for a shipped one of their id."""
        for rule_id in dict.fromkeys([*theirs.rules, *ours.rules]):
            if rule := self._merged(rule_id):
                self.rules[rule_id] = rule
        switched = (each for each in sorted(ours.disabled | theirs.disabled) if each in self.rules)
        self.disabled = set(filter(self._is_disabled, switched))
        self.disabled |= {new for old, new in self.own_ids.items() if old in ours.disabled}

    def versions(self, rule_id: str) -> list[FiledRule | None]:
        return [base.rules.get(rule_id) for base in self.bases]

    def is_the_forks(self, rule_id: str) -> bool:
        """Whether the result says something that was never shipped."""
        shipped = [*self.versions(rule_id), self.theirs.rules.get(rule_id)]
        return self.rules[rule_id].meaning not in map(meaning_of, shipped)

    def has_changed(self, rule_id: str) -> bool:
        return meaning_of(self.theirs.rules.get(rule_id)) not in map(meaning_of, self.versions(rule_id))

    def _merged(self, rule_id: str) -> FiledRule | None:
        ours, theirs, versions = self.ours.rules.get(rule_id), self.theirs.rules.get(rule_id), self.versions(rule_id)
        mine, other, bases = meaning_of(ours), meaning_of(theirs), list(map(meaning_of, versions))
        if ours is None and theirs and (all(versions) or (not any(versions) and self._is_deleted(theirs.file))):
            reason = "The fork has deleted it." if all(versions) else f"The fork has deleted {theirs.file}."
            self.kept.append(KeptRule(rule_id, reason, self.has_changed(rule_id)))
            return None
        if mine != other and all(base == other for base in bases):
            self.kept += [KeptRule(rule_id, "The fork has changed it.")] if theirs else []
            return ours
        if mine == other or all(base == mine for base in bases):
            return self._with_the_forks_comments(rule_id)
        return self._answered(rule_id, bases)

    def _is_deleted(self, name: str) -> bool:
        """Whether the fork has removed a file of rules, or the whole pack that a new file belongs to."""
        for part in (lambda file: file, folder_of):
            had = [[each for each, it in base.rules.items() if part(it.file) == part(name)] for base in self.bases]
            if all(had):
                return part(name) not in map(part, self.ours.files) and self.ours.rules.keys().isdisjoint(had[-1])
        return False

    def _with_the_forks_comments(self, rule_id: str) -> FiledRule | None:
        """The shipped rule."""
        ours, theirs = self.ours.rules.get(rule_id), self.theirs.rules.get(rule_id)
        if ours is None or theirs is None or ours.text in (each.text for each in self.versions(rule_id) if each):
            return theirs
        return ours.meaning_instead(theirs.meaning)

    def _answered(self, rule_id: str, bases: Sequence[dict[str, Any] | None]) -> FiledRule | None:
        ours, theirs, base = self.ours.rules.get(rule_id), self.theirs.rules.get(rule_id), self.versions(rule_id)[-1]
        kind, spare = conflict_kind(bases, meaning_of(ours), meaning_of(theirs)), f"fork-{rule_id}"
        choices: dict[UpdateAnswer, str] = {
            "ours": "keeps the fork's rule" if ours else "leaves it out",
            "theirs": "takes the shipped rule" if theirs else "removes it",
        }
        joined = None
        if kind == "both-changed" and ours and theirs:
            with suppress(_DisagreementError):
                joined = ours.meaning_instead(merge_data(bases, ours.meaning, theirs.meaning, _refuse))
                choices["both"] = "takes each side's changes, which are to different values"
        elif kind == "both-added" and spare not in self.ours.rules | self.theirs.rules:
            choices["both"] = f"takes the shipped rule, and keeps the fork's as {spare}"
        base_text, our_text, their_text = (each.text if each else None for each in (base, ours, theirs))
        file = next(f"{RULES}/{each.file}" for each in (ours, theirs) if each)
        conflict = UpdateConflict(id=rule_id, kind=kind, file=file, message=MESSAGES[kind], choices=choices)
        conflict.base, conflict.ours, conflict.theirs = base_text, our_text, their_text
        answer = self._sides.ask(conflict)
        if answer == "both" and ours and not joined:
            self.rules[spare], self.own_ids[rule_id] = ours.meaning_instead(ours.meaning | {"id": spare}), spare
        return ours if answer == "ours" else joined if answer == "both" and joined else theirs

    def _is_disabled(self, rule_id: str) -> bool:
        """For an id that one side at least switches off."""
        if rule_id in self.own_ids:
            return rule_id in self.theirs.disabled
        ours, theirs = rule_id in self.ours.disabled, rule_id in self.theirs.disabled
        bases = {rule_id in base.disabled for base in self.bases}
        if ours and not theirs and bases == {True} and self._is_listed_by_the_fork(rule_id):
            return True
        if ours == theirs or bases == {ours}:
            return theirs
        if bases == {theirs}:
            reason = f"The fork has switched it {'off' if ours else 'on'}."
            self.kept.append(KeptRule(rule_id, reason, ours and self.has_changed(rule_id)))
            return ours
        words = {True: "switches the rule off", False: "switches the rule on"}
        conflict = UpdateConflict(
            id=f"disable:{rule_id}",
            kind="uncertain",
            file=f"{RULES}/{self.rules[rule_id].file}",
            message=MESSAGES["uncertain"],
            choices={"ours": words[ours], "theirs": words[theirs]},
        )
        return ours if self._sides.ask(conflict) == "ours" else theirs

    def _is_listed_by_the_fork(self, rule_id: str) -> bool:
        """Whether one of the fork's own files switches it off."""
        own = (file for name, file in self.ours.files.items() if name not in self.bases[-1].files)
        return any(rule_id in file.settings.get("disable", ()) for file in own)


class _DisagreementError(Exception):
    pass


def _refuse(_: Disagreement) -> NoReturn:
    raise _DisagreementError

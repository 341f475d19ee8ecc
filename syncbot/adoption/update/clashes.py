"""Finds the shipped rules that now decide on something about which the fork has decided for itself."""

from collections.abc import Collection, Sequence

from syncbot.adoption.update.answers import TakenSides
from syncbot.adoption.update.report import KeptRule, UpdateConflict
from syncbot.adoption.update.rule_folder import FiledRule
from syncbot.adoption.update.rule_merge import MergedRules
from syncbot.adoption.update.subjects import RuleSubject, RuleSubjects
from syncbot.fork.repository import RULES
from syncbot.text.wording import listing

_NAMED = 5


class RuleClashes:
    """Changes `merged`. `order` is the ids of its rules as they will apply."""

    def __init__(self, merged: MergedRules, order: Sequence[str], sides: TakenSides) -> None:
        self._merged, self._sides = merged, sides
        self._subjects = RuleSubjects([*merged.ours.rules.values(), *merged.theirs.rules.values()])
        self._before = {rule_id: index for index, rule_id in enumerate(merged.ours.rules)}
        self._after = {rule_id: index for index, rule_id in enumerate(order)}

    def settle(self) -> None:
        merged = self._merged
        own = [each for each in self._after if merged.is_the_forks(each)]
        # Whether such a rule clashes depends on the answer about it.
        waiting = {each.id for each in self._sides.conflicts if each.answer is None}
        shipped = [each for each in self._after if each in merged.theirs.rules and each not in waiting]
        for own_id in (each for each in own if each not in waiting):
            for rule_id in (each for each in shipped if each != own_id):
                if shared := self._claims(own_id) & self._claims(rule_id):
                    self._settle_pair(own_id, rule_id, shared)
        asked = {subject for each in own for subject in self._subjects.of(merged.rules[each])}
        for old_id in merged.bases[-1].rules:
            if withdrawn := self._withdrawn(old_id) - asked:
                for rule_id in (each for each in shipped if each != old_id):
                    if shared := withdrawn & self._claims(rule_id) - self._earlier_claims(rule_id):
                        self._settle_revival(old_id, rule_id, shared)

    def _claims(self, rule_id: str) -> set[RuleSubject]:
        return set() if rule_id in self._merged.disabled else self._subjects.of(self._merged.rules[rule_id])

    def _earlier_claims(self, rule_id: str) -> set[RuleSubject]:
        return self._subjects.of(self._merged.ours.active(rule_id))

    def _withdrawn(self, rule_id: str) -> set[RuleSubject]:
        """What the fork has taken out of a shipped rule, or with it."""
        shipped = set.intersection(*(self._subjects.of(base.active(rule_id)) for base in self._merged.bases))
        return shipped - self._earlier_claims(rule_id)

    def _settle_pair(self, own_id: str, rule_id: str, shared: set[RuleSubject]) -> None:
        merged, is_later = self._merged, self._after[own_id] > self._after[rule_id]
        is_known = shared <= self._earlier_claims(rule_id) and own_id in self._before
        if is_known and (self._before[own_id] > self._before[rule_id]) == is_later:
            if is_later and merged.has_changed(rule_id):
                merged.kept.append(
                    KeptRule(rule_id, f"The fork's rule {own_id} overrides it for {_names(shared)}.", True)
                )
            return
        conflict = self._conflict(own_id, rule_id, merged.rules[own_id])
        conflict.message = f"The fork's rule {own_id} and the shipped {rule_id} now both decide on {_names(shared)}."
        conflict.choices = {
            "ours": self._giving_way(rule_id, shared),
            "theirs": self._giving_way(own_id, shared),
            "both": f"keeps both, with {own_id} {'after' if is_later else 'before'} {rule_id}",
        }
        if (answer := self._sides.ask(conflict)) != "both":
            self._give_way(rule_id if answer == "ours" else own_id, shared)

    def _settle_revival(self, old_id: str, rule_id: str, shared: set[RuleSubject]) -> None:
        conflict = self._conflict(old_id, rule_id, None)
        conflict.kind = "revived"
        conflict.message = f"The fork has stopped {old_id} from deciding on {_names(shared)}, and now {rule_id} would."
        conflict.choices = {"ours": self._giving_way(rule_id, shared), "theirs": f"takes {rule_id} as it is shipped"}
        if self._sides.ask(conflict) == "ours":
            self._give_way(rule_id, shared)

    def _conflict(self, own_id: str, rule_id: str, own: FiledRule | None) -> UpdateConflict:
        shipped = self._merged.rules[rule_id]
        file, ours = f"{RULES}/{(own or shipped).file}", own.text if own else None
        return UpdateConflict(
            id=f"{own_id}+{rule_id}", kind="clash", file=file, message="", ours=ours, theirs=shipped.text, choices={}
        )

    def _giving_way(self, rule_id: str, shared: Collection[RuleSubject]) -> str:
        stays = self._subjects.without(self._merged.rules[rule_id], shared)
        return f"takes that out of {rule_id}" if stays else f"switches {rule_id} off"

    def _give_way(self, rule_id: str, shared: Collection[RuleSubject]) -> None:
        if narrowed := self._subjects.without(self._merged.rules[rule_id], shared):
            self._merged.rules[rule_id] = narrowed
        else:
            self._merged.disabled.add(rule_id)


def _names(subjects: Collection[RuleSubject]) -> str:
    return listing(sorted(each.name for each in subjects), _NAMED)

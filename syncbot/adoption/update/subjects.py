"""What a rule decides on. Two rules compete where they share such a subject."""

import re
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from syncbot.adoption.update.rule_folder import FiledRule
from syncbot.rules.fields import listed
from syncbot.rules.kinds.flag.index import PLACES

_DECIDING_ON_FILES = ("exclude", "own", "patch", "precedence")


class RuleSubject(NamedTuple):
    sort: str
    name: str
    place: str = ""


class RuleSubjects:
    """`rules` must include the families of flags, under whose prefixes a rule may name a flag."""

    def __init__(self, rules: Iterable[FiledRule]) -> None:
        self._prefixes = {it.entry.data["from"] for it in rules if it.entry.data["kind"] == "flag-family"}

    def of(self, rule: FiledRule | None) -> set[RuleSubject]:
        if rule is None:
            return set()
        data = rule.meaning
        return {subject for name in listed(data.get(_key(data))) for subject in self._of_name(data, name)}

    def _of_name(self, data: dict[str, Any], name: str) -> list[RuleSubject]:
        kind = data["kind"]
        if kind == "shell":
            return [RuleSubject(kind, " ".join(data["from"]))]
        if kind == "flag" and name.startswith("--"):
            prefix = next((each for each in self._prefixes if name.startswith(each)), "")
            return [RuleSubject(kind, name.removeprefix(prefix), "prefixed")]
        if kind == "flag":
            return [RuleSubject(kind, name, place) for place in data.get("places") or PLACES]
        if _key(data) == "scope":
            return [] if name.startswith("!") else [RuleSubject("files" if kind in _DECIDING_ON_FILES else kind, name)]
        return [RuleSubject(kind, name)]

    def without(self, rule: FiledRule, subjects: Collection[RuleSubject]) -> FiledRule | None:
        """The rule for its other subjects, or None if it has none, or reads them together with these."""
        data, key = rule.meaning, _key(rule.meaning)
        others = [name for name in listed(data[key]) if set(self._of_name(data, name)).isdisjoint(subjects)]
        narrowed = rule.meaning_instead(data | {key: others})
        if "cases" in data or not self.of(narrowed):
            return None
        gone = re.compile("|".join(re.escape(each.name.lstrip("-")) for each in subjects).replace(r"\-", "[-_]"))
        examples = [it for it in data.get("examples", ()) if not gone.search(it["before"])] or [
            # A rule needs an example, and it treats all its names alike.
            {key: gone.sub(lambda _: others[0].lstrip("-"), text) for key, text in it.items()}
            for it in data.get("examples", ())
        ]
        return narrowed.meaning_instead(narrowed.meaning | {"examples": examples}) if examples else narrowed


def _key(data: dict[str, Any]) -> str:
    return next((key for key in ("from", "callee", "pattern") if key in data), "scope")

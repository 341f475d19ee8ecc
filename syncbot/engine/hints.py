"""Gathers the rules' advice, so that the audit suggests what a merge would have written."""

from syncbot.rules.advice import Hints
from syncbot.rules.kinds.name import NameRule, Names
from syncbot.rules.ruleset import RuleSet


def hints_from(rules: RuleSet) -> Hints:
    """Kind by kind, so that the order of the rules decides only among those of one kind."""
    hints, renamed = Hints(), Names(rules.of(NameRule)).in_identifier
    for rule in sorted(rules.rules, key=lambda rule: rule.kind):
        rule.advise(hints, renamed)
    return hints

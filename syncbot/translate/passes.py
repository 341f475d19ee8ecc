"""Gets from each kind of rule its pass for a file."""

from collections.abc import Collection, Sequence

from syncbot.rules.fields import listed
from syncbot.rules.rule import Pass, Rule, Stage, in_turn
from syncbot.rules.rule_file import KINDS
from syncbot.rules.scope import in_scope


class Passes:
    """The passes of some stages, prepared once for all files that the same rules cover."""

    def __init__(self, rules: Sequence[Rule], stages: Collection[Stage]) -> None:
        self._stages = sorted(stages)
        self._rules = [rule for rule in rules if rule.stage in self._stages]
        self._scopes = list(dict.fromkeys(tuple(listed(rule.scope)) for rule in self._rules))
        self._prepared: dict[frozenset[tuple[str, ...]], dict[Stage, Pass]] = {}

    def for_file(self, *paths: str) -> dict[Stage, Pass]:
        """Each stage's pass, in order, for a file under upstream's path or the fork's."""
        scopes = frozenset(scope for scope in self._scopes if in_scope(scope, *paths))
        if scopes not in self._prepared:
            rules = [rule for rule in self._rules if tuple(listed(rule.scope)) in scopes]
            self._prepared[scopes] = {
                stage: in_turn(kind.prepare(rules) for kind in KINDS if kind.stage == stage) for stage in self._stages
            }
        return self._prepared[scopes]

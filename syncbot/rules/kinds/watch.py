"""`kind: watch`"""

from collections.abc import Iterable

from syncbot.rules.rule import Example, Translating
from syncbot.rules.scope_rule import ScopeRule
from syncbot.rules.written import Written


class WatchRule(ScopeRule, tag="watch", kw_only=True):
    """Paths that are merged as usual, and listed for review whenever upstream changes them."""

    def writes(self) -> Iterable[Written]:
        return ()

    def run_example(self, example: Example, translator: Translating) -> tuple[str, bool]:
        placement = translator.place(example.before)
        return ("watched", True) if self.covers(example.before, placement.path) else (placement.outcome, False)


KIND = WatchRule

"""`kind: patch`"""

from collections.abc import Iterable

from syncbot.rules.rule import Treatment
from syncbot.rules.scope_rule import ScopeRule
from syncbot.rules.written import Written


class PatchRule(ScopeRule, tag="patch", kw_only=True):
    """Upstream's engine patches. They are never merged as text; their changes are listed for a decision."""

    def writes(self) -> Iterable[Written]:
        return ()

    def treatment(self) -> Treatment:
        return "patch"


KIND = PatchRule

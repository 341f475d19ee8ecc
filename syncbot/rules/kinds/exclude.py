"""`kind: exclude`"""

from collections.abc import Iterable

from syncbot.rules.rule import SignOffKind, Treatment
from syncbot.rules.scope_rule import ScopeRule
from syncbot.rules.written import Written


class ExcludeRule(ScopeRule, tag="exclude", kw_only=True):
    """Paths that the fork leaves out. Upstream's changes to them are kept out of the merge, and listed."""

    def writes(self) -> Iterable[Written]:
        return ()

    def treatment(self) -> Treatment:
        return "excluded"

    def sign_off(self) -> SignOffKind:
        return "exclusion"


KIND = ExcludeRule

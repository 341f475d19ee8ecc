"""`kind: precedence`"""

from collections.abc import Iterable
from typing import Literal

from syncbot.rules.rule import SignOffKind, Treatment
from syncbot.rules.scope_rule import ScopeRule
from syncbot.rules.written import Written

_TREATMENTS: dict[str, Treatment] = {"ours": "owned", "theirs": "theirs", "drop": "dropped", "merge": "carried"}
_SIGN_OFFS: dict[str, SignOffKind] = {"ours": "overlay", "drop": "exclusion"}


class PrecedenceRule(ScopeRule, tag="precedence", kw_only=True):
    """Says which side wins for some paths. Of this kind, `exclude`, `own` and `patch`, the last match counts."""

    take: Literal["ours", "theirs", "drop", "merge"]
    """Keep the fork's file, take upstream's whole, remove the file, or merge as usual."""

    def writes(self) -> Iterable[Written]:
        return ()

    def treatment(self) -> Treatment:
        return _TREATMENTS[self.take]

    def sign_off(self) -> SignOffKind | None:
        return _SIGN_OFFS.get(self.take)


KIND = PrecedenceRule

"""`kind: env`"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from msgspec import field

from syncbot.rewrite.draft import Changes, Draft
from syncbot.rewrite.identifiers import follows_a_name, onto_taken_names
from syncbot.rewrite.search import find_pattern
from syncbot.rules.advice import Advice, Hints
from syncbot.rules.fields import TextOrList, listed
from syncbot.rules.rule import Pass, Rule, Stage, in_turn
from syncbot.rules.written import Written, WrittenVariable


class EnvRule(Rule, tag="env", kw_only=True):
    """Renames an environment variable. Without `to`, it keeps upstream's name and asks for review."""

    source: TextOrList = field(name="from")
    """Names, in which `*` stands for any rest."""
    to: str | None = None
    """The new name, in which `*` stands for what it matched."""
    review: bool = False
    """Make the change, and ask for review of each place."""

    stage = Stage.VARIABLES

    def writes(self) -> Iterable[Written]:
        return map(WrittenVariable, listed(self.to))

    @classmethod
    def prepare(cls, rules: Sequence[Rule]) -> Pass:
        return in_turn(rule.rewrite for rule in reversed(cls.among(rules)))  # a later rule gets the first pick

    def rewrite(self, draft: Draft) -> None:
        names = "|".join(map(_pattern, listed(self.source)))
        changes = Changes()
        found = [
            match
            for match in find_pattern(rf"(?:{names})(?!\w)", draft)
            if not follows_a_name(draft.text, match.start()) and draft.is_free(*match.span())
        ]
        renamed = {match[0]: self._new_name(match[0], match[match.lastindex or 0]) for match in found}
        taken = onto_taken_names(renamed, draft.text)
        for match in found:
            if self.to is None:
                changes.hold(match.span(), self.id)
            elif match[0] in taken:
                changes.hold(match.span(), self.id, detail=f"`{renamed[match[0]]}` would stand for two variables")
            else:
                changes.replace(match.span(), renamed[match[0]], self.id, self.review)
        draft.apply(changes)

    def _new_name(self, name: str, rest: str) -> str:
        return self.to.replace("*", rest) if self.to else name

    def advise(self, hints: Hints, renamed: Callable[[str], str]) -> None:
        for name in listed(self.source):
            hints.variables[renamed(name)] = Advice.of_renaming(self.to, self.reason, self.review)


@cache
def _pattern(name: str) -> str:
    """The rest after a last `_` may be missing, since code picks variables by that prefix, or adds to it."""
    pattern = re.escape(name).replace(r"\*", "([A-Za-z0-9_]+)")
    return pattern.removesuffix("+)") + "*)" if name.endswith("_*") else pattern


KIND = EnvRule

"""`kind: env`"""

import re
from collections.abc import Callable, Iterable, Sequence

from msgspec import field

from syncbot.rewrite.draft import Changes, Draft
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
    review: bool = False

    stage = Stage.VARIABLES

    def writes(self) -> Iterable[Written]:
        return map(WrittenVariable, listed(self.to))

    @classmethod
    def prepare(cls, rules: Sequence[Rule]) -> Pass:
        return in_turn(rule.rewrite for rule in reversed(cls.among(rules)))  # a later rule gets the first pick

    def rewrite(self, draft: Draft) -> None:
        names = "|".join(re.escape(name).replace(r"\*", "([A-Za-z0-9_]+)") for name in listed(self.source))
        changes = Changes()
        for match in find_pattern(rf"(?:{names})(?!\w)", draft):
            if re.match(r"\w", draft.text[match.start() - 1 : match.start()]) or not draft.is_free(*match.span()):
                continue
            if self.to is None:
                changes.hold(match.span(), self.id)
            else:
                new = self.to.replace("*", match[match.lastindex]) if match.lastindex else self.to
                changes.replace(match.span(), new, self.id, self.review)
        draft.apply(changes)

    def advise(self, hints: Hints, renamed: Callable[[str], str]) -> None:
        for name in listed(self.source):
            hints.variables[renamed(name)] = Advice.of_renaming(self.to, self.reason, self.review)


KIND = EnvRule

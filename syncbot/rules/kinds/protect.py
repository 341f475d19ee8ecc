"""`kind: protect`"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import partial

from syncbot.rewrite.draft import Changes, Draft
from syncbot.rewrite.search import find_pattern
from syncbot.rules.fields import NonEmptyText, check_pattern
from syncbot.rules.rule import Pass, Rule, Stage
from syncbot.rules.written import Written
from syncbot.text.spans import merged


class ProtectRule(Rule, tag="protect", kw_only=True):
    """Text that no other rule may change, such as credit and links to upstream's history."""

    pattern: NonEmptyText
    """A regular expression; `^` and `$` match at each line."""
    review: bool = False
    """Ask for review where upstream adds such text."""

    stage = Stage.PROTECTION
    changes_only_wording = True

    def __post_init__(self) -> None:
        check_pattern(self.pattern, "pattern")

    def writes(self) -> Iterable[Written]:
        return ()

    @classmethod
    def prepare(cls, rules: Sequence[Rule]) -> Pass:
        return partial(protect, rules=cls.among(rules))


def protect(draft: Draft, rules: Sequence[ProtectRule]) -> None:
    changes = Changes()
    for rule in rules:
        asked = merged((mark.start, mark.end) for mark in changes.marks if mark.action == "held")
        for match in find_pattern(rule.pattern, draft):
            earlier = bisect_right(asked, match.start(), key=lambda span: span[0])
            is_listed = earlier > 0 and match.end() <= asked[earlier - 1][1]
            if match[0] and draft.is_free(*match.span()) and not (is_listed and rule.review):
                changes.hold(match.span(), rule.id, rule.review)
    draft.apply(changes)


KIND = ProtectRule

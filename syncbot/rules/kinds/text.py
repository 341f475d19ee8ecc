"""`kind: text`"""

import re
from collections.abc import Iterable

from syncbot.errors import InvalidValueError
from syncbot.rewrite.draft import Changes, Draft
from syncbot.rewrite.search import find_pattern
from syncbot.rules.fields import NonEmptyText, check_pattern
from syncbot.rules.rule import Rule, Stage
from syncbot.rules.written import Written, WrittenText


class TextRule(Rule, tag="text", kw_only=True):
    """Replaces a regular expression, before names are swapped."""

    pattern: NonEmptyText
    """A regular expression; `^` and `$` match at each line."""
    to: str
    r"""The replacement; `\1` stands for a group."""
    review: bool = False
    """Make the change, and ask for review of each place."""

    stage = Stage.TEXT
    changes_only_wording = True

    def __post_init__(self) -> None:
        check_pattern(self.pattern, "pattern")
        try:
            re.compile(self.pattern).sub(self.to, "")
        except (re.error, IndexError) as error:
            raise InvalidValueError(f"`to` is not a valid replacement: {error}", "Write a backslash as two.") from None

    def writes(self) -> Iterable[Written]:
        return [WrittenText(self.to)]

    def rewrite(self, draft: Draft) -> None:
        changes = Changes()
        for match in find_pattern(self.pattern, draft):
            if draft.is_free(*match.span()):
                changes.replace(match.span(), match.expand(self.to), self.id, self.review)
        draft.apply(changes)


KIND = TextRule

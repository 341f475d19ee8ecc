"""`kind: call`. The work is in `calls`, which needs LibCST and is imported only for a file that may have a call."""

import re
from collections.abc import Iterable, Sequence
from functools import partial

from syncbot.errors import InvalidValueError
from syncbot.rewrite.draft import Draft
from syncbot.rewrite.record import Firing
from syncbot.rules.fields import NonEmptyText
from syncbot.rules.rule import Pass, Rule, Stage
from syncbot.rules.written import Written, WrittenKeyword, WrittenText


class CallRule(Rule, tag="call", kw_only=True):
    """Rewrites Python calls: the callee and its keywords."""

    callee: NonEmptyText
    """A dotted name as imported, whatever its alias; `*` stands for any text, as in `*.method.remote`."""
    to: str | None = None
    """The new callee; a leading `*` keeps what the `*` of `callee` matched."""
    imports: str | None = None
    """An import statement that the new callee needs; added once."""
    keywords: dict[str, str] = {}
    """Keywords to rename."""
    drop_keywords: list[str] = []
    """Keywords to remove, with their values."""
    review: bool = False
    """Ask for review of each call."""

    stage = Stage.CALLS

    def __post_init__(self) -> None:
        if not self.trigger:
            raise InvalidValueError(
                "`callee` has no plain name in it", "Write it like `package.function` or `*.method`."
            )

    @property
    def trigger(self) -> str:
        """A name that every matching call spells out or imports."""
        names = [part for part in self.callee.split(".") if part.isidentifier()]
        return "" if not names else names[0] if self.callee.startswith("*") else names[-1]

    def writes(self) -> Iterable[Written]:
        yield WrittenText(self.to or "")
        statement = re.fullmatch(r"from ([\w.]+) import (\w+).*", self.imports or "")
        yield WrittenText(f"{statement[1]}.{statement[2]}" if statement else self.imports or "")
        for keyword in self.keywords.values():
            yield WrittenKeyword(self.to or self.callee, keyword)

    @classmethod
    def prepare(cls, rules: Sequence[Rule]) -> Pass:
        return partial(_rewrite, rules=cls.among(rules))

    def links_edits(self, firing: Firing, is_python: bool) -> bool:
        return is_python


def _rewrite(draft: Draft, rules: Sequence[CallRule]) -> None:
    if draft.language == "python" and (triggered := [rule for rule in rules if rule.trigger in draft.text]):
        from syncbot.rules.kinds.call.calls import rewrite_calls

        rewrite_calls(draft, triggered)


KIND = CallRule

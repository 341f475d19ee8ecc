"""`kind: flag-family`"""

import re
from collections.abc import Iterable, Sequence

from msgspec import field

from syncbot.errors import InvalidValueError
from syncbot.rewrite.draft import Draft
from syncbot.rules.fields import NonEmptyText
from syncbot.rules.rule import Rule, Stage
from syncbot.rules.written import Written, WrittenFlagPrefix


class FlagFamilyRule(Rule, tag="flag-family", kw_only=True):
    """Says how the engine's flags are spelt and where they sit. A flag with no rule stays, and asks for review."""

    source: NonEmptyText = field(name="from")
    """Upstream's prefix, such as `--old-`."""
    to: NonEmptyText
    """The fork's prefix."""
    keys: list[str] = []
    """YAML and dict keys under which the flags appear in snake case."""
    commands: list[str] = []
    """Words that start a standalone server, after which the flags appear without the prefix."""

    stage = Stage.FLAGS

    def __post_init__(self) -> None:
        if not all(re.fullmatch(r"--[\w-]+-", prefix) for prefix in (self.source, self.to)):
            raise InvalidValueError("`from` and `to` are not flag prefixes", "Write them like `--name-`.")

    def check_among(self, rules: Sequence[Rule]) -> None:
        first = self.among(rules)[0]
        if first is not self:
            raise InvalidValueError(
                f"`{self.id}` is a second flag-family", f"Keep one, or list `{first.id}` under `disable`."
            )

    def writes(self) -> Iterable[Written]:
        return [WrittenFlagPrefix(self.to)]

    def rewrite(self, draft: Draft) -> None:
        """The pass of the `flag` kind applies the family, together with the rules for its flags."""


KIND = FlagFamilyRule

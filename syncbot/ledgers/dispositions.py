"""What a person decided about an upstream pull request. It wins over what the audit computes."""

import re
from typing import Literal

from syncbot.errors import InvalidValueError
from syncbot.formats.documents import Record
from syncbot.git.history import Commit
from syncbot.ledgers.ledger import Ledger
from syncbot.rules.fields import NonEmptyText

Disposition = Literal[
    "ported",
    "partly-ported",
    "natively-equivalent",
    "engine-specific",
    "superseded",
    "excluded",
    "held",
    "waiting-on-gap",
    "omitted",
]

PR_OR_COMMIT = re.compile(r"#?\d+|[0-9a-f]{7,64}")
_SHORTEST_COMMIT = 7


def is_named(commit: Commit, name: str) -> bool:
    """Whether a pull request's number, with or without `#`, or the start of a commit's id names a commit."""
    return _names(name, commit.id, commit.pr)


def _names(name: str, commit_id: str, pr: int | None) -> bool:
    return name.removeprefix("#") == str(pr) or (len(name) >= _SHORTEST_COMMIT and commit_id.startswith(name))


class Decision(Record, kw_only=True):
    pr: NonEmptyText
    """Its number, or the id of a direct commit."""
    disposition: Disposition
    reason: NonEmptyText
    decided_by: NonEmptyText
    date: str | None = None
    gap: str | None = None

    def __post_init__(self) -> None:
        if not PR_OR_COMMIT.fullmatch(self.pr):
            raise InvalidValueError(
                f"`{self.pr}` is no pull request or commit", "Write its number, or 7 or more of its id."
            )
        if self.disposition == "waiting-on-gap" and not self.gap:
            raise InvalidValueError(f"{self.pr} waits on a gap that is not named", "Give its id as --gap, or as `gap`.")

    @property
    def why(self) -> str:
        """In one line."""
        what = f"it waits on {self.gap}" if self.disposition == "waiting-on-gap" else self.disposition
        return f"{what} ({' '.join(self.reason.split())})"


class Dispositions(Ledger, kw_only=True):
    FILE = ".syncbot/ledgers/prs.yaml"
    ORDER = 60

    decisions: list[Decision] = []

    def of(self, commit: Commit) -> Decision | None:
        return self.of_either(commit.id, commit.pr)

    def of_either(self, commit_id: str, pr: int | None) -> Decision | None:
        return next((each for each in reversed(self.decisions) if _names(each.pr, commit_id, pr)), None)

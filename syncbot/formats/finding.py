"""What a check reports."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import Literal, TypeVar

import msgspec

K = TypeVar("K", bound=Hashable)

Severity = Literal["error", "warning", "note"]


def commit_label(commit: str, pr: int | None) -> str:
    """How a commit is named to people: `#123`, or else the start of its id."""
    return f"#{pr}" if pr else commit[:9]


class Origin(msgspec.Struct, frozen=True):
    """The upstream commit that brought, or deleted, what a finding is about."""

    commit: str
    pr: int | None
    title: str

    @property
    def label(self) -> str:
        return commit_label(self.commit, self.pr)


class Finding(msgspec.Struct, frozen=True, kw_only=True):
    """One fault, at a path in the fork. The message names the offending or missing flag, symbol or text."""

    check: str
    severity: Severity
    path: str
    line: int | None
    message: str
    subject: str = ""
    """The flag, symbol or text at fault. With `check` and `path` it identifies the finding when lines move."""
    replacement: str | None = None
    """Text that is certain to be right in place of `subject` on that line."""
    upstream_text: str | None = None
    """For something that the fork lacks: the mirror's text. `line` is then where it would go."""
    origin: Origin | None = None
    inherited: bool = False
    """Upstream has the same fault."""
    more_lines: tuple[int, ...] = ()
    """The other lines of the file that are part of it."""
    cause: str | None = None
    """Findings of the audit that have the same one are settled by one decision."""

    @property
    def identity(self) -> tuple[str, str, str]:
        """The same when lines move."""
        return self.check, self.path, self.subject


def beyond(findings: Iterable[Finding], keys: Iterable[K], allowance: Mapping[K, int]) -> list[Finding]:
    """Those that are left once so many of each key have been excused. `keys` has one for each finding."""
    seen: Counter[K] = Counter()
    rest = []
    for finding, key in zip(findings, keys, strict=True):
        seen[key] += 1
        if seen[key] > allowance.get(key, 0):
            rest.append(finding)
    return rest

"""What `runtime adopt` reports. `--format json` prints it as it is."""

from typing import Literal

import msgspec

from syncbot.fork.merge_report import Notice
from syncbot.formats.finding import Finding
from syncbot.ledgers.gaps import Gap
from syncbot.text.wording import count

AdoptedStatus = Literal["returned", "mixed", "added", "updated"]
"""`returned`: all edits are undone. `mixed`: some are. `added`: the fork lacked it. `updated`: only `by_rules`."""


class UndoneEdit(msgspec.Struct, kw_only=True):
    """An edit of the fork that returns to the mirror."""

    name: str
    """The function, class member or statement."""
    reason: str
    lines: list[str]
    """`+` marks a line that the fork had added, and `-` one that it had removed."""


class AdoptedFile(msgspec.Struct, kw_only=True):
    path: str
    status: AdoptedStatus
    undone: list[UndoneEdit] = []
    kept: list[str] = []
    """Beside `undone`, the names of the edits that stay."""
    by_rules: list[str] = []
    """What the runtime's rules write differently: `-` marks an old line, and `+` a new one."""

    @property
    def undone_names(self) -> list[str]:
        return in_short([edit.name for edit in self.undone])


def in_short(edits: list[str]) -> list[str]:
    """The imports are only counted."""
    names = [name for name in edits if not name.startswith("import ")]
    return [*names, count(len(edits) - len(names), "import")] if names != edits else names


class Dependent(msgspec.Struct, kw_only=True):
    """A file that stays, and names something that goes."""

    path: str
    names: list[str]
    is_prose: bool
    """They are only in a page, a comment or a docstring."""


class RuntimeAdoption(msgspec.Struct, kw_only=True):
    state: Literal["dry-run", "staged", "aborted"]
    start: str
    """The fork's commit, which has everything that is undone."""
    runtime: str | None = None
    """The runtime's release."""
    cutoff: str | None = None
    gaps: list[Gap] = []
    """What the fork could do, and the runtime may not."""
    files: list[AdoptedFile] = []
    """Those that change, apart from the runtime's and syncbot's own."""
    dependents: list[Dependent] = []
    notices: list[Notice] = []
    findings: list[Finding] = []
    """The faults that the fork did not have before."""
    saved: str | None = None
    """After an abort, the ref that has the files as they were."""

    @property
    def needs_a_person(self) -> bool:
        is_broken = any(finding.severity == "error" for finding in self.findings)
        return is_broken or not all(each.is_prose for each in self.dependents)

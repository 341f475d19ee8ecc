"""What a merge did. This is the JSON that `merge` prints, and what a merge in progress keeps."""

from typing import Literal

import msgspec

from syncbot.formats.finding import Finding
from syncbot.ledgers.history import DroppedChanges, Settlement

FileStatus = Literal["added", "merged", "deleted", "renamed", "resolved", "conflict", "held", "unchanged"]
Cause = Literal["upstream", "rules", "runtime"]
MergeState = Literal["up-to-date", "dry-run", "in-progress", "finished", "aborted"]


class Conflict(msgspec.Struct, kw_only=True):
    """One block of markers, or one conflict over a whole file."""

    kind: str
    """`content`, or git's name for it, such as `modify/delete`."""
    line: int | None = None
    message: str = ""
    where: str | None = None
    """The function or section around it."""
    upstream_commits: list[str] = []
    builds_on: list[str] = []
    """The pull requests that wrote these lines before them, and that the fork does not have."""
    fork_commits: list[str] = []
    ledger: str | None = None
    moved_to: str | None = None
    """Where upstream moved the code that the fork had edited."""
    suggestion: str | None = None
    """Text that would join both sides' edits. Only `resolve` applies it, since nothing proves it right."""


class Resolution(msgspec.Struct, kw_only=True):
    """A conflict that a resolver settled."""

    resolver: str
    line: int | None = None
    reason: str | None = None
    """For a remembered answer, who gave it and why."""


class FileResult(msgspec.Struct, kw_only=True):
    path: str
    status: FileStatus
    causes: list[Cause] = []
    upstream_path: str | None = None
    renamed_from: str | None = None
    upstream_commits: list[str] = []
    """The PRs, as `#123`, and the direct commits that changed it."""
    rules: list[str] = []
    """The rules that changed it, or that held it back."""
    held: str | None = None
    """Why upstream's change, or a part of it, was kept out of the merge."""
    is_bookkeeping: bool = False
    """Whether all that was kept out only records upstream's releases, so that there is nothing to port."""
    conflicts: list[Conflict] = []
    resolutions: list[Resolution] = []

    @property
    def answerable(self) -> list[int]:
        """The numbers of the conflicts that each take an answer: the blocks, or else one for the whole file.

        This is what is counted as a conflict. Git may have several things to say about one path.
        """
        blocks = [number for number, each in enumerate(self.conflicts) if each.line is not None]
        return blocks or [0][: len(self.conflicts)]


class Notice(msgspec.Struct, frozen=True, kw_only=True):
    """Something that a person should look at, although it is no conflict."""

    action: Literal["dropped", "review", "note"]
    path: str
    line: int | None = None
    rule: str | None = None
    text: str = ""
    """What upstream wrote."""
    reason: str
    detail: str = ""
    """What is particular about this place."""
    gap: str | None = None


class LeftOutCommit(msgspec.Struct, kw_only=True):
    """A commit of the range that a decision keeps out."""

    commit: str
    label: str
    title: str
    why: str


class Ported(msgspec.Struct, kw_only=True):
    """A pull request that got a commit of its own."""

    label: str
    title: str
    upstream_commit: str
    commit: str | None
    """The fork's; absent until it is made."""
    needs: list[str] = []
    """The earlier pull requests that it builds on, and that the fork does not have. Oldest first."""


class MergeReport(msgspec.Struct, kw_only=True):
    state: MergeState
    old: str
    new: str
    cutoff: str
    """The cutoff once this merge is finished."""
    upstream_commits: list[str] = []
    left_out: list[LeftOutCommit] = []
    ported: list[Ported] = []
    """What `pick` or `merge --each` did in this run. The last one may be in progress."""
    remaining: list[str] = []
    """What they will take after that."""
    files: list[FileResult] = []
    notices: list[Notice] = []
    findings: list[Finding] = []
    """What the fast audit checks found that the fork did not have before."""
    settled: list[Settlement] = []
    """How each conflict was settled. Until the merge is finished, it has only those that resolvers settled."""
    dropped: list[DroppedChanges] = []
    """The changes of either side that the result is without, with who dropped them and why."""
    unchecked: str | msgspec.UnsetType = msgspec.UNSET
    """Why the fast checks were not run. Absent if they were."""
    commit: str | None = None
    """The commit that this command made."""
    blockers: list[str] = []
    """Why `--continue` refused."""
    saved: str | None = None
    """Where `--abort` saved the edits that it undid."""

    def having(self, *statuses: FileStatus) -> list[FileResult]:
        return [file for file in self.files if file.status in statuses]

    @property
    def needs_a_person(self) -> bool:
        if self.state not in ("dry-run", "in-progress"):
            return False
        has_errors = any(finding.severity == "error" for finding in self.findings)
        return has_errors or bool(self.blockers or self.having("conflict"))

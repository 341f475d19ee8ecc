"""Takes a person's answer to some conflicts. It stands whatever it drops, and what it drops is listed."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

import msgspec

from syncbot.conflicts import answers
from syncbot.conflicts.answers import Credit, Outcome, Take
from syncbot.conflicts.checks import MergeChecks
from syncbot.conflicts.losses import losses
from syncbot.conflicts.open_merge import OpenMerge
from syncbot.conflicts.selecting import Selection, select
from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork
from syncbot.formats.finding import Finding
from syncbot.git.locks import check_index_is_free, exclusive
from syncbot.ledgers.history import DroppedChanges
from syncbot.merge import checkout
from syncbot.system.encoding import decode

SAVED_REF = "refs/syncbot/before-resolve"

_TAKEN: dict[Take | None, str] = {
    "ours": "The fork's side was taken.",
    "theirs": "Upstream's side was taken.",
    "both": "Both sides were taken.",
    "suggestion": "The suggestion was taken.",
    None: "It was written by hand.",
}


class Answered(msgspec.Struct, kw_only=True):
    id: str
    path: str
    reason: str


class NotAnswered(msgspec.Struct, kw_only=True):
    id: str
    path: str
    tries: int
    why: str
    """Why the last try was not kept."""


class ResolveReport(msgspec.Struct, kw_only=True):
    command: str
    """`merge` or `pick`."""
    answered: list[Answered] = []
    unanswered: list[NotAnswered] = []
    """Those that a program was asked about, and that stay."""
    staged: list[str] = []
    dropped: list[DroppedChanges] = []
    errors: list[Finding] = []
    """What the fast checks find in the staged files, and what the answers brought to other files."""
    unchecked: str | None = None
    left: int = 0
    """How many conflicts the merge still has."""
    saved: str = SAVED_REF
    """The ref under which the files are as they were before."""

    @property
    def needs_a_person(self) -> bool:
        return bool(self.errors or self.unanswered)

    def add(self, outcome: Outcome, credit: Credit, dropped: list[DroppedChanges]) -> None:
        path = outcome.file.path
        self.answered += (Answered(id=each.id, path=path, reason=credit.reason) for each in outcome.answered)
        self.staged += [path] if outcome.is_whole else []
        self.dropped += dropped


@contextmanager
def answering(fork: Fork) -> Iterator[tuple[OpenMerge, ResolveReport]]:
    """Locks the checkout and saves the merged files. Afterwards it checks them, and completes the report."""
    with exclusive(fork.git):
        merge = OpenMerge(fork)
        check_index_is_free(fork.git)
        report, before = (
            ResolveReport(command=merge.pending.command),
            checkout.snapshot_of_merge(fork.git, merge.pending),
        )
        try:
            yield merge, report
        finally:
            if report.answered:
                fork.git.run("update-ref", "--create-reflog", SAVED_REF, before)
        merge = OpenMerge(fork)
        report.left = sum(len(file.conflicts) for file in merge.files)
        try:
            report.errors = _errors(merge, report.staged, before) if report.staged else []
        except SyncbotError as error:  # another clone may lack upstream
            report.unchecked = error.message


def _errors(merge: OpenMerge, paths: Collection[str], before: str) -> list[Finding]:
    checks = MergeChecks(merge.fork, merge.pending)
    errors = checks.errors()
    known = (
        {each.identity for each in checks.errors(commit=before)}
        if any(each.path not in paths for each in errors)
        else set()
    )
    return [each for each in errors if each.path in paths or each.identity not in known]


def resolve(
    fork: Fork,
    names: Sequence[str],
    kinds: Sequence[str] = (),
    *,
    take: Take | None = None,
    text: str = "",
    reason: str | None = None,
) -> ResolveReport:
    """Without `take`, `text` replaces the block that an id names, or the file that a path names."""
    with answering(fork) as (merge, report):
        chosen = select(merge, names, kinds)
        if not chosen:
            raise SyncbotError("no conflict that is left is of that kind", "`syncbot conflicts` lists them.")
        if take:
            outcomes = [answers.taking(merge, file, conflicts, take) for file, conflicts in chosen]
        else:
            outcomes = [_with_text(merge, chosen, names, text)]
        name = decode(fork.git.attempt("config", "user.name").output).strip()
        credit = Credit("person", name or None, (reason or "").strip() or _TAKEN[take])
        for outcome in outcomes:
            dropped = losses(outcome, credit).dropped
            answers.write(merge, outcome, credit, dropped)
            report.add(outcome, credit, dropped)
    return report


def _with_text(merge: OpenMerge, chosen: Selection, names: Sequence[str], text: str) -> Outcome:
    (file, conflicts), *others = chosen
    is_by_id = conflicts[0].id in names
    if others or len(names) != 1 or not (is_by_id or conflicts == file.conflicts):
        raise SyncbotError("--from answers one conflict, or one whole file", "Give one id, or one file's path.")
    return answers.with_block(merge, file, conflicts[0], text) if is_by_id else answers.with_file(merge, file, text)

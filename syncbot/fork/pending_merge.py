"""A merge in progress.

Its record is a tracked file, staged with the merge. So it travels with the mechanical commit to another clone, and
whatever throws the merge away, such as `git reset --hard`, throws the record away too: the cutoff cannot advance
past changes that are gone. While syncbot itself changes the checkout, a journal in the git directory stands in.
"""

import json
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from syncbot.errors import SyncbotError
from syncbot.fork.merge_report import MergeReport
from syncbot.fork.repository import HOME, Fork
from syncbot.formats.documents import FORMAT_VERSION
from syncbot.formats.editing import write_atomically
from syncbot.git.runner import TreeEntry
from syncbot.ledgers.history import DroppedChanges, Sync
from syncbot.text.conflict_blocks import Labels

PENDING = f"{HOME}/merge.json"

T = TypeVar("T")


class SeriesItem(msgspec.Struct, frozen=True):
    """Upstream's commits that become one commit of the fork."""

    old: str
    new: str
    pr: int | None = None
    label: str | None = None
    """Absent where they bring no pull request: the cutoff only passes what was picked or is left out."""


class Authorship(msgspec.Struct, frozen=True, kw_only=True):
    """What the fork's commit takes over from upstream's."""

    name: str
    email: str
    date: str
    message: str


class CommitSeries(msgspec.Struct, kw_only=True):
    """A run of `pick` or of `merge --each`, at one of its commits."""

    command: Literal["pick", "merge"]
    start: str
    """The fork's commit before the first of them."""
    items: list[SeriesItem]
    """The one at hand, and those after it."""
    without: list[str] = []
    checks: bool = True
    authorship: Authorship | None = None
    change: str | None = None


class RecordedAnswer(msgspec.Struct, kw_only=True):
    """What `resolve` wrote for a conflict."""

    path: str
    numbers: list[int]
    """Which of the file's conflicts in the report it settles."""
    by: str
    who: str | None
    reason: str
    text: str | None
    """What took the block's place. Absent for an answer for the whole file."""
    blob: str | None
    """That whole file. Absent if it was removed."""
    dropped: list[DroppedChanges] = []
    """Of the fork's changes. Those of upstream's are found when the merge is finished."""


class PendingMerge(msgspec.Struct, kw_only=True):
    version: int
    start: str
    """The fork's commit before the merge."""
    rules: str | None
    """The tree of the rules that the base of the next merge is translated with."""
    labels: Labels
    stages: dict[str, dict[int, TreeEntry]]
    sources: dict[str, tuple[str, str]]
    """For each conflict, upstream's untranslated blobs at the two ends of the range."""
    paths: list[str]
    """Every path that the merge wrote or removed."""
    written: dict[str, str | None] = {}
    """The blob that it left at each of them, to tell later what a person dropped. Empty in an older record."""
    report: MergeReport
    landed: list[str] = []
    series: CommitSeries | None = None
    answers: list[RecordedAnswer] = []

    @property
    def command(self) -> str:
        return self.series.command if self.series else "merge"

    @property
    def subject(self) -> str:
        if self.series and self.command == "pick":
            return f"pick of {self.series.items[0].label}"
        return f"merge of {self.report.old[:9]}..{self.report.new[:9]}"

    def as_sync(self) -> Sync:
        """Its entry in the history, as far as that is known before it is finished."""
        report = self.report
        sync = Sync(cutoff=report.cutoff, previous=report.old, fork=self.start, rules=self.rules, landed=self.landed)
        sync.left_out = [each.commit for each in report.left_out]
        if self.series and self.series.command == "pick":
            sync.picked, sync.pr, sync.change = report.new, self.series.items[0].pr, self.series.change
        elif report.new != report.cutoff:
            sync.picked = report.new
        return sync


class Journal(msgspec.Struct, kw_only=True):
    version: int
    phase: Literal["applying", "finishing", "aborting"]
    pending: PendingMerge
    tree: str | None = None
    """While applying, the merged tree."""
    commit: bool = False


def to_json(value: PendingMerge | Journal) -> bytes:
    return json.dumps(msgspec.to_builtins(value), indent=1).encode() + b"\n"


def _read(path: Path, shape: type[T]) -> T | None:
    try:
        data = json.loads(path.read_bytes())
        if data["version"] != FORMAT_VERSION:
            raise ValueError(f"it has format version {data['version']}")
        return msgspec.convert(data, shape, str_keys=True)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise SyncbotError(
            f"the record of the merge in progress cannot be read: {error}",
            f"Restore it with `git checkout -- {PENDING}`, or finish the merge with the syncbot that started it.",
            file=str(path),
        ) from None


class MergeRecords:
    """The files that say whether a merge is in progress."""

    def __init__(self, fork: Fork) -> None:
        self._tracked = fork.root / PENDING
        self.folder = fork.git.private_path("syncbot")
        self._journal = self.folder / "journal.json"
        self._staged = self.folder / "staged"

    def journal(self) -> Journal | None:
        """What syncbot was doing when it was interrupted."""
        return _read(self._journal, Journal)

    def pending(self) -> PendingMerge | None:
        journal = self.journal()
        return journal.pending if journal else _read(self._tracked, PendingMerge)

    def begin(self, journal: Journal) -> None:
        write_atomically(self._journal, to_json(journal))

    def end(self) -> None:
        self._journal.unlink(missing_ok=True)

    def note_staged_here(self, pending: PendingMerge) -> None:
        write_atomically(self._staged, _identity(pending))

    def was_staged_here(self, pending: PendingMerge) -> bool:
        """Whether this clone's index got the merge's conflicts, so that their absence means that they were settled."""
        return self._staged.exists() and self._staged.read_bytes() == _identity(pending)


def _identity(pending: PendingMerge) -> bytes:
    return f"{pending.start} {pending.report.old}..{pending.report.new}\n".encode()

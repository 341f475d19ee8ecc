"""The sync history. Its last entry holds the cutoff: the upstream commit that the fork has taken in."""

import itertools
from typing import Literal

from syncbot.errors import InvalidValueError
from syncbot.formats.documents import Record
from syncbot.ledgers.ledger import Ledger


class DroppedChanges(Record, kw_only=True):
    """Changes that one side made to one file, and that a sync's result is without."""

    path: str
    side: Literal["upstream", "fork"]
    by: str
    """`person`, `program`, the name of a resolver, or `rule` and the id of a release rule."""
    reason: str
    count: int
    """How many lines; 0 where it is about the whole file."""
    lines: list[str]
    """The first of them: `+` marks one that the side added, `-` one that it removed, `~` one that is elsewhere."""


class Settlement(Record, kw_only=True):
    """The conflicts of one file that were settled in one way."""

    path: str
    by: str
    """`person`, `program`, or the name of a resolver."""
    who: str | None = None
    """The person's name, or the program's."""
    reason: str
    blocks: int
    """How many conflicts. One over the whole file counts as one."""
    places: list[str] = []
    """The functions or sections around those that a person or a program settled."""


class Doubt(Record, frozen=True, kw_only=True):  # type: ignore[misc]
    """Something that a merge asked a person to look at, although it was no conflict."""

    action: Literal["dropped", "review", "note"]
    path: str
    rule: str | None = None
    text: str = ""
    """What upstream wrote."""
    reason: str
    detail: str = ""
    gap: str | None = None


class BroughtFinding(Record, frozen=True, kw_only=True):  # type: ignore[misc]
    """A finding that a sync was committed with, and that the fork did not have before."""

    check: str
    path: str
    subject: str = ""


class LostNames(Record, kw_only=True):
    """What the fork still used, but no longer defined, when a sync was committed; and what it no longer read."""

    options: list[str] = []
    attributes: list[str] = []
    """Of `args`."""
    methods: list[str] = []
    modules: list[str] = []
    unread: dict[str, list[str]] = {}
    """Variables and parameters, by file."""


class Sync(Record, kw_only=True):
    """A finished sync, or the adoption that `init` recorded."""

    cutoff: str
    """The upstream commit that the fork had reached afterwards."""
    previous: str | None = None
    """The upstream commit that the sync started from; absent for the adoption."""
    picked: str | None = None
    """For a merge of commits that did not follow on from the cutoff, where they ended. The cutoff stayed."""
    pr: int | None = None
    """The pull request that `pick` took."""
    change: str | None = None
    """A hash of what `pick` took. It finds the change again after upstream has rebased or squashed it."""
    left_out: list[str] = []
    """The commits of the range that a decision kept out."""
    landed: list[str] = []
    """The earlier picks that this sync found in its range, each by its `picked`."""
    date: str | None = None
    fork: str | None = None
    """The fork's commit before the sync."""
    rules: str | None = None
    """The git tree id of the rules that it used; absent for the adoption."""
    settled: list[Settlement] = []
    dropped: list[DroppedChanges] = []
    doubts: list[Doubt] = []
    """Without what the rules did to upstream's new lines, which can be found again."""
    brought: list[BroughtFinding] = []
    lost: LostNames | None = None
    """With it the audit knows that these were the fork's own, even in a clone that lacks the commit `fork`."""


class History(Ledger, kw_only=True):
    """Every sync, oldest first."""

    FILE = ".syncbot/ledgers/history.yaml"
    ORDER = 10
    REQUIRED = True

    syncs: list[Sync]

    def __post_init__(self) -> None:
        if not self.syncs:
            raise InvalidValueError("the history records no cutoff", "Add `- cutoff: COMMIT` under `syncs`.")
        # A pick that was made on a branch may land after a later sync. It must not take the cutoff back.
        states: set[tuple[str, str | None]] = set()
        for before, sync in itertools.pairwise(self.syncs):
            states.add((before.cutoff, before.rules))
            if sync.change and (sync.cutoff, sync.rules) in states:
                sync.cutoff, sync.rules = before.cutoff, before.rules

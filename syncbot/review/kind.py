"""What a kind of ledger is. Each module under `kinds/` has one, as `KIND`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Generic, NamedTuple

from syncbot.audit.prs.report import PrReport
from syncbot.fork.ledgers import L, LedgerSpot
from syncbot.fork.state import ForkState
from syncbot.formats.documents import Location, Record
from syncbot.formats.finding import Finding
from syncbot.review.claims import Claim
from syncbot.review.gap_ties import Freed
from syncbot.review.sign_off import SignOff

Several = list[str] | None
"""The values of an option that may be repeated."""


class Question(NamedTuple):
    """One thing that needs a decision."""

    id: str
    title: str
    why: list[str]
    facts: Sequence[str] = ()
    """What else a person should know before deciding."""
    files: Sequence[str] = ()
    usual: str | None = None
    """The choice whose command is shown; by default the topic's first."""


class Ruling(NamedTuple):
    """A person's answer to a question."""

    name: str
    choice: str
    sign_off: SignOff
    gap: str | None = None


class Topic(NamedTuple):
    """One sort of thing that `ledger review` lists and `ledger decide` records."""

    name: str
    choices: tuple[str, ...]
    questions: Callable[[ForkState, PrReport | None], Iterable[Question]]
    write: Callable[[ForkState, Ruling, Any], object]
    """Puts a ruling into the lists and mappings of the ledger that is being edited."""
    ids: Callable[[ForkState], Iterable[str]] = lambda _: ()
    """What can be decided, whether or not it is in question."""
    has_id: Callable[[ForkState, str], bool] = lambda *_: False
    """For ids that cannot be listed."""
    takes_gap: bool = False
    frees: Callable[[ForkState, Ruling], Freed] = lambda *_: Freed()
    """What a ruling will bring back. It is asked before `write`."""
    order: int = 100
    """The most pressing topics have the lowest."""


class NewEntry(NamedTuple):
    key: str
    """The ledger's list of such entries."""
    entry: Record
    within: Location | None = None
    """For an entry of a nested list, where that list is."""


class LedgerKind(NamedTuple, Generic[L]):
    shape: type[L]
    claims: Callable[[L, LedgerSpot], Iterable[Claim]] = lambda *_: ()
    """The keys of its entries and what they refer to."""
    check: Callable[[ForkState, L, LedgerSpot], Iterable[Finding]] = lambda *_: ()
    """Whatever else `ledger check` should find."""
    reports: Mapping[str, str] = {}
    """The name and meaning of each finding that only this kind has."""
    topics: Sequence[Topic] = ()
    add: Mapping[str, Callable[..., NewEntry]] = {}
    """The commands under `ledger add`. Each takes the `ForkState`, and then its arguments as a Typer command does.

    Parameters called `reason`, `by` and `gap` become the options that all commands share.
    """

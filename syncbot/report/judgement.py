"""Which settlements a reviewer must read, and in what order. The report and the review page agree through this."""

from collections.abc import Iterable
from typing import TypeVar

from syncbot.audit.prs.roles import RANKS, role_of
from syncbot.fork.state import ForkState
from syncbot.ledgers.history import DroppedChanges, Settlement
from syncbot.merge.accounting.dropped import PERSON
from syncbot.merge.resolvers import REMEMBERED

_ANSWERING = (PERSON, "program", REMEMBERED)

T = TypeVar("T", Settlement, DroppedChanges)


def judged(settled: Iterable[Settlement], dropped: Iterable[DroppedChanges]) -> list[Settlement]:
    """Those in which a person, a program, a remembered answer or a resolver chose between the sides."""
    overruled = {(each.path, each.by) for each in dropped}
    return [each for each in settled if each.by in _ANSWERING or (each.path, each.by) in overruled]


def in_reading_order(state: ForkState, entries: Iterable[T]) -> list[T]:
    """Answers come before what resolvers and rules did, code before tests, and tests before docs."""

    def rank(entry: T) -> tuple[bool, int, str]:
        role = role_of(entry.path, state.fork.config.ci)
        return entry.by.partition(" ")[0] not in _ANSWERING, RANKS[role], entry.path

    return sorted(entries, key=rank)

"""The kinds of ledger, one a file. A module here needs only its `KIND` to be checked, reviewed and added to."""

from typing import Any

from syncbot.fork.ledgers import Ledgers
from syncbot.ledgers import ledger_formats
from syncbot.review.claims import Claim
from syncbot.review.kind import LedgerKind
from syncbot.system.discovery import modules_of


def _kinds() -> list[LedgerKind[Any]]:
    """A format that has no module here, such as the history, is only read."""
    kinds = {shape: LedgerKind(shape) for shape in ledger_formats()}
    kinds |= {module.KIND.shape: module.KIND for module in modules_of(__name__)}
    return sorted(kinds.values(), key=lambda kind: kind.shape.ORDER)


KINDS = _kinds()

TOPICS = {
    topic.name: (kind, topic)
    for kind, topic in sorted(((kind, topic) for kind in KINDS for topic in kind.topics), key=lambda it: it[1].order)
}


def all_claims(ledgers: Ledgers) -> list[Claim]:
    return [claim for kind in KINDS for claim in kind.claims(ledgers.read(kind.shape), ledgers.top(kind.shape))]

"""TEMPORARY: use `Fork.ledgers`."""

from syncbot.fork.ledgers import Ledgers
from syncbot.fork.repository import Fork
from syncbot.ledgers.ledger import LedgerEntry as LedgerEntry


def Lookup(fork: Fork) -> Ledgers:
    return fork.ledgers

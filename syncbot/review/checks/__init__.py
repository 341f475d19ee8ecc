"""Holds the ledgers' claims against the fork, upstream and each other."""

from syncbot.fork.ledgers import SHAPES
from syncbot.fork.state import State
from syncbot.formats.finding import Finding
from syncbot.review.checks import closed_gaps, exclusions, matches, references

_CHECKS = (references, matches, closed_gaps, exclusions)

MEANINGS: dict[str, str] = {name: meaning for check in _CHECKS for name, meaning in check.REPORTS.items()}


def check_ledgers(state: State) -> list[Finding]:
    """A ledger that cannot be read is an error of its own, with its file, line and fix."""
    for name, shape in SHAPES.items():
        state.book.read(name, shape)
    return [finding for check in _CHECKS for finding in check.check(state)]

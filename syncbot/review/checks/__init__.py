"""Holds the ledgers' claims against the fork, upstream and each other."""

from syncbot.fork.ledgers import SHAPES
from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding
from syncbot.review.checks import closed_gaps, exclusions, matches, references

_CHECKS = (references, matches, closed_gaps, exclusions)

LEDGER_FINDINGS: dict[str, str] = {name: meaning for check in _CHECKS for name, meaning in check.REPORTS.items()}


def check_ledgers(state: ForkState) -> list[Finding]:
    """A ledger that cannot be read is an error of its own, with its file, line and fix."""
    for name, shape in SHAPES.items():
        state.ledgers.read(name, shape)
    return [finding for check in _CHECKS for finding in check.check(state)]

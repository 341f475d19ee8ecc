"""Checks the ledgers against the fork, upstream and each other."""

import posixpath
from collections.abc import Iterator

from syncbot.fork.repository import HOME
from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding
from syncbot.review.kinds import KINDS, all_claims
from syncbot.review.matches import unmatched
from syncbot.review.references import dangling, duplicates
from syncbot.text.wording import suggestion

LEDGER_FINDINGS = {
    "dangling-reference": "An entry names something, such as a gap, rule or pull request, that does not exist.",
    "duplicate-entry": "Two entries have one id, path or pull request.",
    "unknown-ledger": "A file among the ledgers has a name that syncbot does not read.",
    "changed-divergence": "A file changed on one side after its divergence was accepted.",
    "matches-nothing": "An entry names a file, flag, test or suite that neither the fork nor upstream has.",
    "closed-gap-test-off": "A gap is closed, but a test that it blocked still does not run as upstream's does.",
    "closed-gap-in-use": "A gap is closed, but a sub-item, decision, rule or accepted finding still waits on it.",
} | {name: meaning for kind in KINDS for name, meaning in kind.reports.items()}
"""Findings are reported in this order."""


def check_ledgers(state: ForkState) -> list[Finding]:
    """A ledger that cannot be read is an error of its own, with its file, line and fix."""
    ledgers = state.ledgers
    claims = all_claims(ledgers)
    findings = [*dangling(state, claims), *duplicates(claims), *_unknown_files(state)]
    for kind in KINDS:
        ledger, top = ledgers.read(kind.shape), ledgers.top(kind.shape)
        findings += [*kind.check(state, ledger, top), *unmatched(state, kind.claims(ledger, top))]
    names = list(LEDGER_FINDINGS)
    return sorted(findings, key=lambda finding: names.index(finding.check))


def _unknown_files(state: ForkState) -> Iterator[Finding]:
    known = [kind.shape.FILE for kind in KINDS]
    for file in sorted((state.fork.root / HOME / "ledgers").glob("*.y*ml")):
        name = file.relative_to(state.fork.root).as_posix()
        if name not in known:
            message = f"nothing reads `{file.name}`{suggestion(file.name, map(posixpath.basename, known))}"
            yield Finding(
                check="unknown-ledger", severity="warning", path=name, line=None, message=message, subject=file.name
            )

"""The audit's findings that were accepted under a gap, and those of them that are back since it ended."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import msgspec

from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding
from syncbot.ledgers.divergences import Divergences
from syncbot.ledgers.gaps import Gaps
from syncbot.text.wording import count, first_few

_FILES_NAMED = 3


class ReturnedFindings(msgspec.Struct):
    """What was accepted under a gap that is closed or deleted."""

    gap: str
    why: str
    """What became of the gap, such as `is now closed`."""
    findings: list[Finding]
    """Those that the fork still has."""

    @property
    def sentence(self) -> str:
        verb = "is" if len(self.findings) == 1 else "are"
        return f"{self.gap} {self.why}, so {findings_in_files(self.findings)} {verb} no longer accepted"


def findings_in_files(findings: Collection[Finding]) -> str:
    paths = dict.fromkeys(each.path for each in findings)
    return f"{count(len(findings), 'finding')} in {first_few(paths, _FILES_NAMED)}"


def findings_under(state: ForkState, gap_ids: Iterable[str]) -> dict[str, list[Finding]]:
    """Today's findings that have an entry under each of these gaps. The audit runs only if there is such an entry."""
    wanted = {entry.gap for entry in state.ledgers.read(Divergences).findings}.intersection(gap_ids)
    if not wanted:
        return {}
    from syncbot.audit import runner  # `status` would start slower for these
    from syncbot.audit.acceptance import Acceptance
    from syncbot.audit.checks import CHECKS
    from syncbot.audit.whole_tree import Audit

    audit = Audit(state.fork, cutoff=state.cutoff)
    found: dict[str, list[Finding]] = defaultdict(list)
    for allowance in Acceptance(audit.context, audit.ledger).allowances(runner.run(audit.context, CHECKS)):
        if (gap := allowance.entry.gap) and gap in wanted:
            found[gap] += allowance.findings
    return {gap: runner.in_order(findings) for gap, findings in found.items()}


def returned_findings(state: ForkState) -> list[ReturnedFindings]:
    """For each ended gap that an entry names, even if all its findings are mended."""
    gaps, entries = state.ledgers.read(Gaps), state.ledgers.read(Divergences).findings
    ended = {entry.gap: why for entry in entries if entry.gap and (why := gaps.ending(entry.gap))}
    found = findings_under(state, ended)
    return [ReturnedFindings(gap, why, found[gap]) for gap, why in ended.items()]

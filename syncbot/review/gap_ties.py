"""What hangs on a gap, and what of that comes back when its status changes."""

from collections.abc import Iterator

import msgspec

from syncbot.audit.prs.audit import audit_prs
from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding
from syncbot.git.upstream import Range
from syncbot.ledgers.dispositions import Decision, Dispositions
from syncbot.ledgers.divergences import Divergences
from syncbot.ledgers.gaps import Gap, GapStatus
from syncbot.review.gap_findings import findings_in_files, findings_under
from syncbot.review.sign_off import signed
from syncbot.text.wording import count, first_few

_NAMED = 8


class GapTies(msgspec.Struct, kw_only=True):
    blocks: list[str]
    """Its flags, tests and paths. A gap that is carried, native or closed blocks nothing."""
    prs: list[str]
    """The labels of the pull requests that a decision made wait on it, and that the fork still lacks."""
    rules: list[str]
    """The ids of the rules that point to it."""
    accepted: int
    """How many findings the ledger accepts under it."""


class Freed(msgspec.Struct, kw_only=True):
    """What a change of a gap's status brings back."""

    findings: list[Finding] = []
    prs: list[str] = []
    unblocked: list[str] = []
    """Flags, tests and paths."""
    rules: list[str] = []
    """Those that still point to the gap."""

    def lines(self) -> Iterator[str]:
        if self.findings:
            yield f"Back in the audit: {findings_in_files(self.findings)}. `syncbot audit whole-tree` lists them."
        if self.prs:
            yield f"No longer waiting: {first_few(self.prs, _NAMED)}. `syncbot ledger review` asks about them."
        if self.unblocked:
            yield f"No longer blocked: {first_few(self.unblocked, _NAMED)}."
        if self.rules:
            yield f"Rules that still point to it: {first_few(self.rules, _NAMED)}."


def is_spent(state: ForkState, decision: Decision) -> bool:
    """Whether the fork has since taken the pull request that waited."""
    commit = state.find_commit(decision.pr)
    return bool(commit and commit.parent and not audit_prs(state, Range(commit.parent, commit.id)).prs[0].decision)


def gap_ties(state: ForkState, gap: Gap) -> GapTies:
    decisions = state.ledgers.read(Dispositions).decisions
    waiting = (each for each in decisions if each.gap == gap.id and each.disposition == "waiting-on-gap")
    commits = (state.find_commit(each.pr) for each in waiting if not is_spent(state, each))
    return GapTies(
        blocks=[*gap.flags, *gap.tests, *gap.paths] if gap.is_blocking else [],
        prs=[commit.label for commit in commits if commit],
        rules=[rule.id for rule in state.fork.rules.rules if rule.gap == gap.id],
        accepted=sum(entry.count for entry in state.ledgers.read(Divergences).findings if entry.gap == gap.id),
    )


def gap_facts(state: ForkState, gap: Gap) -> Iterator[str]:
    """What a person should know of a gap, one fact a line."""
    ties, review = gap_ties(state, gap), gap.reviewed
    yield f"status: {gap.status}"
    if gap.reason:
        yield f"reason: {gap.reason}"
    if review and review.by:
        yield signed("last decided", review.by, review.date, review.reason)
    named = {
        "patches": gap.patches,
        "blocks": ties.blocks,
        "pull requests that wait on it": ties.prs,
        "rules that point to it": ties.rules,
    }
    yield from (f"{title}: {first_few(names, _NAMED)}" for title, names in named.items() if names)
    if ties.accepted and gap.is_active:
        yield f"accepted under it: {count(ties.accepted, 'finding')}"


def freed_by(state: ForkState, gap: Gap, status: GapStatus) -> Freed:
    """Ask before the ledger is changed."""
    after, freed = msgspec.structs.replace(gap, status=status), Freed()
    if gap.is_blocking and not after.is_blocking:
        ties = gap_ties(state, gap)
        freed.prs, freed.unblocked = ties.prs, ties.blocks
    if gap.is_active and not after.is_active:
        freed.findings = findings_under(state, [gap.id]).get(gap.id, [])
        freed.rules = [rule.id for rule in state.fork.rules.rules if rule.gap == gap.id]
    return freed

"""The gaps that a sync touches, each with how it does."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import msgspec

from syncbot.audit.prs.coverage import CoveredSyncs
from syncbot.audit.prs.report import PrReport, PullRequest
from syncbot.fork.merge_report import Notice
from syncbot.fork.state import ForkState
from syncbot.formats import documents
from syncbot.formats.documents import FORMAT_VERSION
from syncbot.ledgers.divergences import AcceptedFinding, Divergences
from syncbot.ledgers.gaps import Gap, Gaps
from syncbot.review.gap_changes import GapChanges
from syncbot.text.wording import count, first_few

L = TypeVar("L", Gaps, Divergences)

_NAMED = 5


class TouchedGap(msgspec.Struct):
    gap: Gap
    how: list[str]


def touched_gaps(state: ForkState, covered: CoveredSyncs, prs: PrReport, notices: Sequence[Notice]) -> list[TouchedGap]:
    """Also those that were recorded, closed or deleted since the sync began."""
    start = state.fork.git.resolve(covered.syncs[0].fork or "") if covered.syncs else None
    gaps, before = state.ledgers.read(Gaps), _ledger_at(state, Gaps, start)
    known = set(map(_place, _ledger_at(state, Divergences, start).findings))
    accepted = [each for each in state.ledgers.read(Divergences).findings if each.gap and _place(each) not in known]
    changes = GapChanges(state)

    def how(gap: Gap) -> Iterator[str]:
        if (was := before.get(gap.id)) is None or was.status != gap.status:
            yield f"it was {was.status} before this sync" if was else "it was recorded in this sync"
        if not gap.is_active:
            return
        with_flags = {each for span in covered.spans for each in changes.changing_lines_with(gap.flags, span)}
        labels = {
            "it holds up": [pr.label for pr in prs.prs if _waits(pr, gap)],
            "its files change in": [pr.label for pr in prs.prs if _changes_files(pr, gap) and not _waits(pr, gap)],
            "its flags change in": [pr.label for pr in prs.prs if pr.commit in with_flags],
        }
        yield from (f"{words} {first_few(each, _NAMED)}" for words, each in labels.items() if each)
        if places := sum(notice.gap == gap.id for notice in notices):
            yield f"rules point to it at {count(places, 'place')}"
        if findings := sum(entry.count for entry in accepted if entry.gap == gap.id):
            yield f"{count(findings, 'finding')} accepted under it"

    touched = [TouchedGap(gap, reasons) for gap in gaps.walk() if (reasons := list(how(gap)))]
    deleted = (gap for gap in before.walk() if gap.is_active and gaps.get(gap.id) is None)
    return touched + [TouchedGap(gap, ["it was deleted from the ledger in this sync"]) for gap in deleted]


def _place(entry: AcceptedFinding) -> tuple[str | None, ...]:
    return entry.gap, entry.check, entry.path, entry.subject, entry.fork


def _waits(pr: PullRequest, gap: Gap) -> bool:
    if pr.decision:
        return pr.decision.gap == gap.id
    return any(file.gap == gap.id and file.disposition == "waiting-on-gap" for file in pr.files)


def _changes_files(pr: PullRequest, gap: Gap) -> bool:
    return any(file.gap == gap.id or gap.concerns(file.path, file.upstream_path) for file in pr.files)


def _ledger_at(state: ForkState, shape: type[L], commit: str | None) -> L:
    """Without a commit, today's stands in."""
    if commit is None:
        return state.ledgers.read(shape)
    stored = state.fork.git.attempt("cat-file", "blob", f"{commit}:{shape.FILE}")
    if stored.status:
        return shape(version=FORMAT_VERSION)
    return documents.parse(stored.output, f"{commit[:9]}:{shape.FILE}").convert(shape)

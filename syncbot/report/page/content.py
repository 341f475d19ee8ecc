"""Gathers all that the review page shows. The page's script reads it as JSON, which is no public format."""

from collections.abc import Sequence

import msgspec

from syncbot.audit.patches.audit import audit_patches
from syncbot.audit.patches.report import PatchReport
from syncbot.audit.prs.report import DISPOSITIONS, PrReport
from syncbot.audit.whole_tree import Audit
from syncbot.conflicts.listing import ConflictList, list_conflicts
from syncbot.divergence.survey import Ranking, Survey
from syncbot.errors import SyncbotError
from syncbot.fork.merge_report import Notice
from syncbot.fork.state import ForkState
from syncbot.ledgers.approvals import Approval, Approvals
from syncbot.ledgers.history import History
from syncbot.report.page import entries
from syncbot.report.page.conflicts import PageConflict, SettledSync, open_conflicts, settled_syncs
from syncbot.report.page.files import PageFile, page_files
from syncbot.report.page.findings import MEANINGS, PageFinding, page_findings, place_findings
from syncbot.report.page.pull_requests import PagePr, page_prs
from syncbot.report.page.standing import ForkStanding, readable_status, standing
from syncbot.report.page.texts import TextStore
from syncbot.report.page.trend import TrendPoint, trend
from syncbot.report.rule_notices import notices_of_syncs
from syncbot.review.checks import check_ledgers
from syncbot.review.items import Item


class PageContent(msgspec.Struct, kw_only=True):
    standing: ForkStanding
    upstream_url: str | None
    span: tuple[str, str]
    files: list[PageFile]
    findings: list[PageFinding]
    meanings: dict[str, str]
    prs: list[PagePr]
    other_prs: list[tuple[str, str, str]]
    dispositions: list[str]
    decisions: list[Item]
    made_decisions: list[entries.MadeDecision]
    approvals: list[Approval]
    overlays: dict[str, list[str]]
    conflicts: list[PageConflict]
    blockers: list[str]
    notices: list[Notice]
    syncs: list[SettledSync]
    gaps: list[entries.PageGap]
    rules: list[entries.PageRule]
    patches: PatchReport | None
    """Absent for a fork that has no use for any."""
    ranking: Ranking | str
    """Or why there is none."""
    trend: list[TrendPoint]
    chunk_starts: list[int] = []


def gather(state: ForkState, items: Sequence[Item], report: PrReport, store: TextStore, ranks: bool) -> PageContent:
    """The texts go into `store`."""
    config, (status, unknown) = state.fork.config, readable_status(state)
    audit, patches = Audit(state.fork, cutoff=state.cutoff), audit_patches(state)
    tree = audit.report()
    commits = {pr.commit for pr in report.prs}
    finished = [it for it in state.ledgers.read(History).syncs if (it.picked or it.cutoff) in commits]
    findings = page_findings(state, tree, [*check_ledgers(state), *patches.findings], finished)
    files = page_files(state, audit.context, tree.paths, {each.finding.path for each in findings}, store)
    place_findings(findings, {file.path: file for file in files}, store)
    prs, other_prs = page_prs(state, report, status, {each.id for each in items if each.kind == "pr"}, store)
    listed = list_conflicts(state.fork) if status.merge and not status.merge.interrupted else ConflictList()
    syncs = settled_syncs(state)
    now = next((sync for sync in syncs if sync.is_in_progress), SettledSync("", None, [], [], []))
    errors = sum(each.finding.severity == "error" and not each.accepted for each in findings)
    return PageContent(
        standing=standing(state, status, unknown, len(listed.conflicts), errors, len(items)),
        upstream_url=config.upstream.url,
        span=(report.old, report.new),
        files=files,
        findings=findings,
        meanings={each.finding.check: MEANINGS.get(each.finding.check, "") for each in findings},
        prs=prs,
        other_prs=other_prs,
        dispositions=config.offered(DISPOSITIONS),
        decisions=[msgspec.structs.replace(each, choices=tuple(config.offered(each.choices))) for each in items],
        made_decisions=entries.made_decisions(state),
        approvals=state.ledgers.read(Approvals).approvals,
        overlays=entries.overlay_files(state),
        conflicts=open_conflicts(listed, store),
        blockers=listed.blockers,
        notices=notices_of_syncs(state, finished, report) + (state.merge.notices if state.merge else []),
        syncs=syncs,
        gaps=entries.page_gaps(state, files),
        rules=entries.page_rules(state),
        patches=patches if config.has_engine or patches.patches or patches.uncovered else None,
        ranking=_ranking(state) if ranks else "This page was made with --no-ranking.",
        trend=trend(state, now.settled, now.dropped, len(listed.conflicts)),
    )


def _ranking(state: ForkState) -> Ranking | str:
    """An edit's lines are left out, since the comparison of its file has them."""
    if state.merge:
        return "Single edits are ranked once the merge is finished."
    try:
        ranking = Survey(state.fork).ranking()
    except SyncbotError as error:
        return f"Single edits cannot be ranked: {error.message}."
    ranking.edits = [msgspec.structs.replace(each, fork="", mirror="") for each in ranking.edits]
    return ranking

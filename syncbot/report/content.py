"""Gathers what a sync's pull request says. This is what its templates see, and what `--format json` prints."""

import msgspec

from syncbot.audit.checks.conflicts import must_be_resolved
from syncbot.audit.parity.classes import STATUSES
from syncbot.audit.patches.audit import audit_patches
from syncbot.audit.patches.report import PatchReport
from syncbot.audit.prs.audit import audit_prs
from syncbot.audit.prs.coverage import CoveredSyncs
from syncbot.audit.prs.report import FileEvidence, PrReport, PullRequest
from syncbot.audit.report import Report
from syncbot.audit.whole_tree import Audit
from syncbot.fork.merge_report import FileResult, MergeReport, Notice
from syncbot.fork.pending_merge import MergeRecords
from syncbot.fork.repository import Fork
from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding
from syncbot.git.upstream import Range
from syncbot.ledgers.approvals import Approval, Approvals
from syncbot.ledgers.gaps import Gap, Gaps
from syncbot.ledgers.history import DroppedChanges, History, Settlement
from syncbot.merge.blockers import blocked
from syncbot.merge.settlements import dropped_so_far, settled_so_far
from syncbot.report.judgement import in_reading_order, judged
from syncbot.report.new_errors import NewErrors, brought_by, new_errors
from syncbot.report.rule_notices import notices_of_syncs
from syncbot.report.touched_gaps import TouchedGap, touched_gaps
from syncbot.report.validation import SuiteResult, Validation, validate, verify_result

_BY_CLASS = {
    "identical": "taken from upstream",
    "formatting-only": "taken from upstream",
    "accepted-divergence": "differs on purpose",
    "unexplained-divergence": "joined with the fork's edits",
    "fork-only": "kept, though upstream has no such file",
    "excluded": "left out",
    "missing": "missing",
}


class File(msgspec.Struct, kw_only=True):
    path: str
    treatment: str
    note: str
    prs: list[str]


class Content(msgspec.Struct, kw_only=True):
    version: int = 1
    fork: str
    upstream: str
    url: str | None
    old: str
    new: str
    cutoff: str
    state: str
    """`in progress`, `merged`, `partly merged` or `not merged`."""
    conflicts: list[str]
    """The files that still have markers."""
    prs: PrReport
    files: list[File]
    notices: list[Notice]
    settled: list[Settlement]
    """How the conflicts of the syncs of this range were settled."""
    dropped: list[DroppedChanges]
    """The changes of either side that the syncs of this range left out of their result."""
    classes: dict[str, int]
    """How many paths of the whole tree are in each class."""
    counts: dict[str, int]
    """How many findings the whole tree has of each severity, and how many are accepted."""
    findings: list[Finding]
    """Its errors and warnings."""
    patches: PatchReport
    gaps: list[Gap]
    """The active ones, sub-items among them."""
    approvals: list[Approval]
    """Those that are neither done nor rejected."""
    validation: Validation
    syncs: int
    """How many recorded syncs and picks it covers, with the one in progress."""
    command: str
    """`pick` if they are all picks, and else `merge`."""
    unresolved: list[str]
    """The files whose conflicts the merge in progress still has, with markers or without."""
    judged: list[Settlement]
    """Those of `settled` in which a person, a program, a remembered answer or a resolver chose between the sides."""
    new_errors: NewErrors | None
    """Absent if there is no commit from before the sync to compare with."""
    new_warnings: list[Finding]
    """Those that the checks of the merges reported, and that are still open."""
    verify: SuiteResult
    touched_gaps: list[TouchedGap]


def gather(state: ForkState, covered: CoveredSyncs, image: str | None = None) -> Content:
    fork, config = state.fork, state.fork.config
    validation = validate(state, image)
    prs = audit_prs(state, *covered.spans)
    audit = Audit(fork, cutoff=state.cutoff)
    tree = audit.report()
    finished = [sync for sync in covered.syncs if sync in state.ledgers.read(History).syncs]
    ongoing = state.merge if len(finished) < len(covered.syncs) else None
    if state.merge and covered.spans == [state.last_sync]:  # it may bring only a change of the rules
        ongoing = state.merge
    is_only_the_merge = covered.spans == [state.last_sync] and not finished
    settled = [*(each for sync in finished for each in sync.settled), *(settled_so_far(fork) if ongoing else ())]
    dropped = [*(each for sync in finished for each in sync.dropped), *(dropped_so_far(fork) if ongoing else ())]
    settled, dropped = in_reading_order(state, settled), in_reading_order(state, dropped)
    notices = notices_of_syncs(state, finished, prs) + (ongoing.notices if ongoing else [])
    conflicts = [file.path for file in state.files.written_in() if file.conflict_line]
    unresolved = _unresolved(fork, conflicts) if ongoing else []
    left_out = {commit for sync in covered.syncs for commit in sync.left_out}
    is_brought = brought_by(state, finished, with_the_merge=ongoing is not None)
    return Content(
        fork=config.name,
        upstream=config.upstream.name,
        url=config.upstream.url,
        old=prs.old,
        new=prs.new,
        cutoff=state.cutoff,
        state="in progress" if ongoing else _progress(prs, left_out),
        conflicts=conflicts,
        prs=prs,
        files=_files(state, prs, tree, ongoing if is_only_the_merge else None, unresolved, left_out),
        notices=notices,
        settled=settled,
        dropped=dropped,
        classes={status: tree.counts[status] for status in STATUSES},
        counts={name: number for name, number in tree.counts.items() if name not in STATUSES},
        findings=[finding for finding in tree.findings if finding.severity != "note"],
        patches=_patches(state, covered.spans),
        gaps=[gap for gap in state.ledgers.read(Gaps).walk() if gap.is_active],
        approvals=[each for each in state.ledgers.read(Approvals).approvals if not each.is_settled],
        validation=validation,
        syncs=len(covered.syncs),
        command="pick" if covered.syncs and all(sync.change for sync in covered.syncs) else "merge",
        unresolved=unresolved,
        judged=judged(settled, dropped),
        new_errors=new_errors(audit, _without_markers(tree) if ongoing else tree, covered),
        new_warnings=[each for each in tree.findings if each.severity == "warning" and is_brought(each)],
        verify=verify_result(validation),
        touched_gaps=touched_gaps(state, covered, prs, notices),
    )


def _without_markers(tree: Report) -> Report:
    """The conflicts that are left are listed as such."""
    return msgspec.structs.replace(tree, findings=[each for each in tree.findings if not must_be_resolved(each)])


def _unresolved(fork: Fork, with_markers: list[str]) -> list[str]:
    records = MergeRecords(fork)
    pending = records.pending()
    if pending is None or records.journal():
        return with_markers
    blocking = (path for path, _ in blocked(fork, pending, records.was_staged_here(pending), ()))
    return sorted(path for path in blocking if path in pending.stages or path in with_markers)


def _patches(state: ForkState, spans: list[Range]) -> PatchReport:
    first, *others = (audit_patches(state, span=span) for span in spans)
    for other in others:
        first.uncovered += [each for each in other.uncovered if each not in first.uncovered]
        first.findings += [each for each in other.findings if each not in first.findings]
    return first


def _progress(prs: PrReport, left_out: set[str]) -> str:
    """A sync is done with what it left out."""
    merged = [pr.merged or pr.commit in left_out for pr in prs.prs]
    return "merged" if all(merged) else "partly merged" if any(merged) else "not merged"


def _files(
    state: ForkState, prs: PrReport, tree: Report, merge: MergeReport | None, unresolved: list[str], left_out: set[str]
) -> list[File]:
    """During a merge, what it did to each file; afterwards, how each file stands to the mirror."""
    labels: dict[str, list[str]] = {}
    latest: dict[str, tuple[FileEvidence, PullRequest]] = {}
    reached: set[str] = set()
    for pr in prs.prs:
        for evidence in pr.files:
            labels.setdefault(evidence.path, []).append(pr.label)
            if pr.merged or pr.commit not in left_out or evidence.path not in latest:
                latest[evidence.path] = evidence, pr
            if evidence.disposition != "omitted" or evidence.found:
                reached.add(evidence.path)
    if merge:
        return [_merged_file(state, each, labels.get(each.path, each.upstream_commits)) for each in merge.files]
    classes = {each.path: each for each in tree.paths}
    files = []
    for path, (evidence, pr) in sorted(latest.items()):
        found = classes.get(path)
        treatment, note = (_BY_CLASS[found.status], found.reason or "") if found else ("deleted, as upstream did", "")
        is_untouched = not (evidence.found or evidence.removed)
        if path in unresolved:
            treatment, note = "conflict", ""
        elif evidence.rule and is_untouched and evidence.disposition in ("held", "excluded", "waiting-on-gap"):
            treatment = "kept from the fork" if evidence.disposition == "held" else "left out"
            note = f"rule {evidence.rule}"
        elif not pr.merged:
            treatment, note = ("left out", "by a decision") if pr.commit in left_out else ("not merged yet", "")
        elif found and found.status == "unexplained-divergence" and path not in reached:
            treatment = "kept from the fork"
        files.append(File(path=path, treatment=treatment, note=note, prs=list(dict.fromkeys(labels[path]))))
    return files


def _merged_file(state: ForkState, file: FileResult, labels: list[str]) -> File:
    treatment: str = file.status
    has_markers = file.path in state.files and state.files[file.path].conflict_line is not None
    if file.conflicts and all(conflict.line for conflict in file.conflicts) and not has_markers:
        treatment = "resolved by hand"
    notes = [f"from {file.renamed_from}"] if file.renamed_from else []
    notes += dict.fromkeys(f"by {each.resolver}" for each in file.resolutions)
    notes += dict.fromkeys(conflict.kind for conflict in file.conflicts if conflict.kind != "content")
    notes += [f"rule {rule}" for rule in file.rules] or ([file.held] if file.held else [])
    return File(path=file.path, treatment=treatment, note="; ".join(notes), prs=list(dict.fromkeys(labels)))

"""Gathers what a sync's pull request says. This is what its templates see, and what `--format json` prints."""

import msgspec

from syncbot.audit.parity.classes import STATUSES
from syncbot.audit.patches.audit import audit_patches
from syncbot.audit.patches.report import PatchReport
from syncbot.audit.prs.audit import audit_prs
from syncbot.audit.prs.report import FileEvidence, PrReport
from syncbot.audit.report import Report
from syncbot.audit.whole_tree import Audit
from syncbot.fork.merge_report import FileResult, MergeReport, Notice
from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding
from syncbot.git.upstream import Range
from syncbot.ledgers.approvals import Approval, Approvals
from syncbot.ledgers.gaps import Gap, Gaps
from syncbot.ledgers.history import DroppedChanges, History, Settlement
from syncbot.merge.settlements import settled_so_far
from syncbot.report.validation import Validation, validate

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


def gather(state: ForkState, span: Range, image: str | None = None) -> Content:
    config = state.fork.config
    validation = validate(state, image)
    prs = audit_prs(state, span)
    tree = Audit(state.fork, cutoff=state.cutoff).report()
    merge = state.merge if state.merge and span == state.last_sync else None
    commits = {commit.id for commit in state.commits(*span)}
    syncs = [
        sync for sync in state.ledgers.read(History).syncs if sync.previous and (sync.picked or sync.cutoff) in commits
    ]
    ongoing = state.merge if state.merge and state.merge.new in commits else None
    return Content(
        fork=config.name,
        upstream=config.upstream.name,
        url=config.upstream.url,
        old=span.old,
        new=span.new,
        cutoff=state.cutoff,
        state="in progress" if merge else _progress(prs),
        conflicts=[file.path for file in state.files.written_in() if file.conflict_line],
        prs=prs,
        files=_files(state, prs, tree, merge),
        notices=merge.notices if merge else [],
        settled=[*(each for sync in syncs for each in sync.settled), *(settled_so_far(state.fork) if ongoing else ())],
        dropped=[*(each for sync in syncs for each in sync.dropped), *(ongoing.dropped if ongoing else ())],
        classes={status: tree.counts[status] for status in STATUSES},
        counts={name: number for name, number in tree.counts.items() if name not in STATUSES},
        findings=[finding for finding in tree.findings if finding.severity != "note"],
        patches=audit_patches(state, span=span),
        gaps=[gap for gap in state.ledgers.read(Gaps).walk() if gap.is_active],
        approvals=[each for each in state.ledgers.read(Approvals).approvals if not each.is_settled],
        validation=validation,
    )


def _progress(prs: PrReport) -> str:
    merged = [pr.merged for pr in prs.prs]
    return "merged" if all(merged) else "partly merged" if any(merged) else "not merged"


def _files(state: ForkState, prs: PrReport, tree: Report, merge: MergeReport | None) -> list[File]:
    """During a merge, what it did to each file; afterwards, how each file stands to the mirror."""
    labels: dict[str, list[str]] = {}
    latest: dict[str, tuple[FileEvidence, bool]] = {}
    for pr in prs.prs:
        for evidence in pr.files:
            labels.setdefault(evidence.path, []).append(pr.label)
            latest[evidence.path] = evidence, pr.merged
    if merge:
        return [_merged_file(state, each, labels.get(each.path, each.upstream_commits)) for each in merge.files]
    classes = {each.path: each for each in tree.paths}
    files = []
    for path, (evidence, is_merged) in sorted(latest.items()):
        found = classes.get(path)
        treatment, note = (_BY_CLASS[found.status], found.reason or "") if found else ("deleted, as upstream did", "")
        is_untouched = not (evidence.found or evidence.removed)
        if evidence.rule and is_untouched and evidence.disposition in ("held", "excluded", "waiting-on-gap"):
            treatment = "kept from the fork" if evidence.disposition == "held" else "left out"
            note = f"rule {evidence.rule}"
        elif not is_merged:
            treatment, note = "not merged yet", ""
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

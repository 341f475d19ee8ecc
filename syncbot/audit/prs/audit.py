"""Gives every first-parent commit of a range a disposition."""

from collections import Counter
from collections.abc import Iterator, Sequence

from syncbot.audit.prs.changes import FileChange, file_changes
from syncbot.audit.prs.evidence import Judge
from syncbot.audit.prs.report import LACKING, FileEvidence, PrReport, PullRequest
from syncbot.audit.prs.versions import Versions
from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding, Origin, Severity
from syncbot.git.history import Commit, read_commits
from syncbot.git.upstream import Range
from syncbot.ledgers.dispositions import Decision, Disposition, Dispositions
from syncbot.text.wording import first_few, listing

PR_FINDINGS = {
    "omitted-pr": "The fork has nothing of a change that survives upstream.",
    "partly-ported-pr": "The fork has only a part of a change that survives upstream.",
    "pr-waits-on-gap": "A change waits on an open gap.",
}
_FILES_NAMED = 3


def audit_prs(state: ForkState, span: Range) -> PrReport:
    """A change must survive to the end of the range, or to the cutoff if that is later."""
    upstream = state.fork.upstream
    horizon = state.cutoff if upstream.git.is_ancestor(span.new, state.cutoff) else span.new
    ranges = (f"{span.old}..{span.new}", f"{span.new}..{horizon}")
    commits, later = (read_commits(upstream.git, each, follow_renames=True) for each in ranges)
    changes = file_changes(commits + later, state.mirror.translator.paths)
    waiting = _not_merged(state, span)
    evidence = _judge(state, [change for commit in commits for change in changes[commit.id]], waiting)
    prs = [
        _pull_request(
            commit,
            [evidence[change] for change in changes[commit.id]],
            state.ledgers.read(Dispositions).of(commit),
            commit.id not in waiting,
        )
        for commit in commits
    ]
    undecided = ((pr, commit.origin) for pr, commit in zip(prs, commits, strict=True) if pr.decision is None)
    findings = [finding for pr, origin in undecided for finding in _findings(pr, origin)]
    return PrReport(old=span.old, new=span.new, judged_at=horizon, prs=prs, findings=findings)


def _not_merged(state: ForkState, span: Range) -> set[str]:
    waiting = {commit.id for commit in state.commits(state.cutoff, span.new)}
    return waiting - {commit.id for commit in state.commits(*state.last_sync)} if state.last_sync else waiting


def _judge(state: ForkState, changes: Sequence[FileChange], waiting: set[str]) -> dict[FileChange, FileEvidence]:
    """File by file, so that only one file's versions are in memory as text."""
    threads: dict[FileChange, list[FileChange]] = {}
    for change in changes:
        threads.setdefault(change.thread[0], []).append(change)
    versions = Versions(state, threads)
    judge = Judge(state, versions)
    evidence: dict[FileChange, FileEvidence] = {}
    for thread in threads.values():
        evidence |= {change: judge.evidence(change, change.commit.id not in waiting) for change in thread}
        versions.forget()
    return evidence


def _combined(files: Sequence[FileEvidence], is_merged: bool) -> Disposition:
    """What the fork lacks counts first. That it is without a removed line counts only once a sync has been there."""
    kinds = {file.disposition for file in files}
    ported = (file for file in files if file.disposition == "ported")
    has_something = "partly-ported" in kinds or any(file.found or (is_merged and file.removed) for file in ported)
    if kinds.intersection(LACKING):
        return "partly-ported" if has_something else "omitted"
    if "waiting-on-gap" in kinds:
        return "waiting-on-gap"
    if has_something:
        return "ported"
    ranked: tuple[Disposition, ...] = ("held", "superseded", "ported", "excluded")
    return next((kind for kind in ranked if kind in kinds), "ported")


def _summary(disposition: Disposition, files: Sequence[FileEvidence]) -> str:
    if disposition in LACKING:
        paths = [file.path for file in files if file.disposition in LACKING]
        return f"lacking in {first_few(paths, _FILES_NAMED)}"
    deciding = [file for file in files if file.disposition == disposition]
    if disposition == "superseded":
        return f"by {', '.join(dict.fromkeys(label for file in deciding for label in file.superseded_by))}"
    if disposition != "ported":
        causes = (f"rule {file.rule}" if file.rule and not file.gap else file.detail for file in deciding)
        return "; ".join(dict.fromkeys(causes))
    if files and not any(file.found for file in files):
        return deciding[0].detail
    kinds = Counter(file.disposition.replace("-", " ") for file in files)
    return f"files: {', '.join(f'{number} {kind}' for kind, number in kinds.most_common())}" if files else "no files"


def _pull_request(commit: Commit, files: list[FileEvidence], decision: Decision | None, is_merged: bool) -> PullRequest:
    computed = _combined(files, is_merged)
    if decision:
        summary = f"decided by {decision.decided_by}: {decision.reason}"
    else:
        summary = _summary(computed, files) if is_merged or computed not in LACKING else "not merged yet"
    return PullRequest(
        commit=commit.id,
        pr=commit.pr,
        label=commit.label,
        title=commit.title,
        author=commit.author,
        date=commit.date,
        merged=is_merged,
        disposition=decision.disposition if decision else computed,
        computed=computed,
        decision=decision,
        summary=summary,
        files=files,
    )


def _findings(pr: PullRequest, origin: Origin) -> Iterator[Finding]:
    for file in pr.files:
        if file.disposition == "waiting-on-gap":
            message = f"{pr.label} waits on {file.detail}"
            yield Finding(
                check="pr-waits-on-gap",
                severity="note",
                path=file.path,
                line=None,
                message=message,
                subject=pr.label,
                origin=origin,
            )
        elif file.disposition in LACKING:
            severity: Severity = "error" if pr.computed == "omitted" else "warning"
            lines = file.missing_besides_detail
            message = f"{pr.label}: {file.detail}{f': {listing(lines)}' if lines else ''}"
            yield Finding(
                check=f"{pr.computed}-pr",
                severity=severity,
                path=file.path,
                line=None,
                message=message,
                subject=pr.label,
                origin=origin,
            )

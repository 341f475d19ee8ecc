"""Gives every first-parent commit of a range a disposition."""

from collections.abc import Iterator

from syncbot.audit.prs.changes import file_changes
from syncbot.audit.prs.evidence import judge_changes
from syncbot.audit.prs.reach import left_out, not_reached
from syncbot.audit.prs.report import LACKING, FileEvidence, PrReport, PullRequest
from syncbot.audit.prs.verdict import weigh
from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding, Origin, Severity
from syncbot.git.history import Commit, read_commits
from syncbot.git.upstream import Range
from syncbot.ledgers.dispositions import Decision, Dispositions
from syncbot.text.wording import listing

PR_FINDINGS = {
    "omitted-pr": "The fork has nothing of a change that survives upstream.",
    "partly-ported-pr": "The fork has only a part of a change that survives upstream.",
    "pr-waits-on-gap": "A change waits on an open gap.",
}


def audit_prs(state: ForkState, span: Range) -> PrReport:
    """A change must survive to the end of the range, or to the cutoff if that is later."""
    upstream = state.fork.upstream
    horizon = state.cutoff if upstream.git.is_ancestor(span.new, state.cutoff) else span.new
    ranges = (f"{span.old}..{span.new}", f"{span.new}..{horizon}")
    commits, later = (read_commits(upstream.git, each, follow_renames=True) for each in ranges)
    changes = file_changes(commits + later, state.mirror.translator.paths)
    kept_out = left_out(state)
    waiting = not_reached(state, span.new) | kept_out
    evidence = judge_changes(state, [change for commit in commits for change in changes[commit.id]], waiting, kept_out)
    prs = [
        _pull_request(state, commit, [evidence[change] for change in changes[commit.id]], commit.id not in waiting)
        for commit in commits
    ]
    undecided = ((pr, commit.origin) for pr, commit in zip(prs, commits, strict=True) if pr.decision is None)
    findings = [finding for pr, origin in undecided for finding in _findings(pr, origin)]
    return PrReport(old=span.old, new=span.new, judged_at=horizon, prs=prs, findings=findings)


def _pull_request(state: ForkState, commit: Commit, files: list[FileEvidence], is_merged: bool) -> PullRequest:
    decision = state.ledgers.read(Dispositions).of(commit)
    computed, summary = weigh(files, is_merged, state.fork.config.ci)
    if decision and is_merged and computed not in LACKING and _was_only_for_a_time(state, commit, decision):
        decision = None
    if decision:
        summary = f"decided by {decision.decided_by}: {decision.reason}"
    for file in files:
        if not is_merged and file.disposition in LACKING:
            file.disposition = "waiting"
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


def _was_only_for_a_time(state: ForkState, commit: Commit, decision: Decision) -> bool:
    """Such a decision is spent once the fork has taken the pull request."""
    if decision.disposition == "waiting-on-gap":
        return not state.taken.ban(commit)
    return decision.disposition == "omitted" and state.taken.was_picked(commit.id)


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
        elif file.disposition in LACKING or (pr.computed == "partly-ported" and file.is_owned_and_lacking):
            severity: Severity = "error" if pr.computed == "omitted" else "warning"
            lines = file.missing_besides_detail
            detail = file.detail if file.disposition in LACKING else f"the rule {file.kept_out_by} keeps it out"
            message = f"{pr.label}: {detail}{f': {listing(lines)}' if lines else ''}"
            yield Finding(
                check=f"{pr.computed}-pr",
                severity=severity,
                path=file.path,
                line=None,
                message=message,
                subject=pr.label,
                origin=origin,
            )

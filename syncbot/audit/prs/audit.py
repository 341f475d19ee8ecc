"""Gives every first-parent commit of a range a disposition."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from syncbot.audit.prs.changes import file_changes
from syncbot.audit.prs.evidence import judge_changes
from syncbot.audit.prs.reach import left_out, not_reached
from syncbot.audit.prs.report import LACKING, FileEvidence, PrReport, PullRequest
from syncbot.audit.prs.verdict import weigh
from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding, Origin, Severity
from syncbot.git.history import Commit, read_commits
from syncbot.git.runner import Git
from syncbot.git.upstream import Range
from syncbot.ledgers.dispositions import Decision, Dispositions
from syncbot.text.wording import listing

PR_FINDINGS = {
    "omitted-pr": "The fork has nothing of a change that survives upstream.",
    "partly-ported-pr": "The fork has only a part of a change that survives upstream.",
    "pr-waits-on-gap": "A change waits on an open gap.",
}


def audit_prs(state: ForkState, *spans: Range) -> PrReport:
    """A change must survive to the end of the ranges, or to the cutoff if that is later."""
    git = state.fork.upstream.git
    passed = [span.new for span in spans if git.is_ancestor(span.new, state.cutoff)]
    commits = _commits_in(git, spans)
    with_later = _commits_in(git, [Range(end, state.cutoff) for end in passed], commits)
    changes = file_changes(with_later, state.mirror.translator.paths)
    old = next((span.old for span in spans if commits and span.old == commits[0].parent), spans[0].old)
    new = commits[-1].id if commits else spans[-1].new
    horizon = state.cutoff if new in passed else new
    kept_out = left_out(state)
    waiting = kept_out.union(*(not_reached(state, span.new) for span in spans))
    evidence = judge_changes(state, [change for commit in commits for change in changes[commit.id]], waiting, kept_out)
    prs = [
        _pull_request(state, commit, [evidence[change] for change in changes[commit.id]], commit.id not in waiting)
        for commit in commits
    ]
    undecided = ((pr, commit.origin) for pr, commit in zip(prs, commits, strict=True) if pr.decision is None)
    findings = [finding for pr, origin in undecided for finding in _findings(pr, origin)]
    return PrReport(old=old, new=new, judged_at=horizon, prs=prs, findings=findings)


def _commits_in(git: Git, spans: Sequence[Range], earlier: Sequence[Commit] = ()) -> list[Commit]:
    """Those of the ranges and the earlier ones, each once, in upstream's order."""
    read = (commit for span in spans for commit in read_commits(git, "..".join(span), follow_renames=True))
    commits = {commit.id: commit for commit in (*earlier, *read)}
    if len(spans) < 2 and all(each.parent == before.id for before, each in pairwise(commits.values())):
        return list(commits.values())
    listed = "".join(f"{each}\n" for each in commits).encode()
    order = git.text("rev-list", "--topo-order", "--reverse", "--stdin", stdin=listed).split()
    return [commits[each] for each in order if each in commits]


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

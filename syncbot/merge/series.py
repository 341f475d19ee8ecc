"""Makes a commit for each pull request: for those that `pick` names, or for all of a range, with `merge --each`.

Each is a merge of its own. One that needs a person stops the series, and its record holds what is still to come.
"""

from collections.abc import Collection, Sequence

import msgspec

from syncbot.errors import SyncbotError
from syncbot.fork.merge_report import FileResult, MergeReport
from syncbot.fork.pending_merge import CommitSeries, MergeRecords, SeriesItem
from syncbot.fork.repository import Fork
from syncbot.fork.taken import TakenCommits
from syncbot.git.history import read_commits
from syncbot.ledgers.dispositions import Dispositions
from syncbot.merge import session
from syncbot.merge.cutoff import next_cutoff
from syncbot.merge.pick_targets import pick_targets
from syncbot.merge.plan import plan_pick


def pick(fork: Fork, names: Sequence[str], without: Collection[str] = ()) -> MergeReport:
    """Port pull requests, each named by its number or by a commit. The cutoff stays."""
    session.require_ready(fork)
    start = fork.git.text("rev-parse", "HEAD")
    return _run(
        fork, CommitSeries(command="pick", start=start, items=pick_targets(fork, names), without=[*without]), []
    )


def preview_pick(fork: Fork, names: Sequence[str], without: Collection[str] = ()) -> MergeReport:
    """What `pick` would do, up to where it would stop. Nothing is written to the fork."""
    session.require_previewable(fork)
    items, reports, revision = pick_targets(fork, names), [], "HEAD"
    with fork.git.scratch() as git:
        for index, item in enumerate(items):
            plan = plan_pick(fork, git, item, without, revision, also_taken=items[:index])
            reports.append(plan.report)
            plan.report.remaining = [each.label for each in items[index + 1 :] if each.label]
            if plan.report.needs_a_person:
                break
            revision = git.synthetic_commit(git.write_tree(plan.after), [plan.start])
    return _joined(reports)


def merge_each(
    fork: Fork, range_text: str | None = None, without: Collection[str] = (), *, checks: bool = True
) -> MergeReport:
    """Merge a range with a commit for each pull request. A change of the rules or the runtime gets the first."""
    session.require_ready(fork)
    span, taken = fork.upstream.range(range_text, fork.cutoff), TakenCommits(fork)
    commits = read_commits(fork.upstream.git, "..".join(span), detail="lines", follow_renames=True)
    if span.old != taken.cutoff or next_cutoff(fork, span).commit != span.new:
        raise SyncbotError("--each needs a range that starts at the cutoff", "Use `syncbot pick` for later ones.")
    if (commits and commits[0].parent != span.old) or (not commits and span.old != span.new):
        raise SyncbotError(
            f"the cutoff is not on the first-parent line of {span.new[:9]}, so the range has no single pull requests",
            f"Merge it in one piece, or up to {(commits[0].id if commits else span.new)[:9]} first.",
        )
    picked, items = taken.picked_among(commits), [SeriesItem(span.old, span.old)]
    for commit in commits:
        if commit.id not in picked and not taken.ban(commit):
            items += [SeriesItem(items[-1].new, commit.id, commit.pr, commit.label)]
    items += [SeriesItem(items[-1].new, span.new)] if items[-1].new != span.new else []
    start = fork.git.text("rev-parse", "HEAD")
    return _run(fork, CommitSeries(command="merge", start=start, items=items, without=[*without], checks=checks), [])


def finish(fork: Fork, keep: Collection[str] = ()) -> MergeReport:
    """Commit the merge in progress, and go on with its series if it has one."""
    pending = MergeRecords(fork).pending()
    if pending and pending.series:
        _require_still_wanted(fork, pending.series)
    report = session.finish(fork, keep)
    if pending is None or pending.series is None or report.state != "finished" or not pending.series.items[1:]:
        return report
    report.files, report.notices = [], [each for each in report.notices if each not in pending.report.notices]
    rest = msgspec.structs.replace(pending.series, items=pending.series.items[1:])
    return _run(Fork(fork.root), rest, [report])


def _require_still_wanted(fork: Fork, series: CommitSeries) -> None:
    """A person may decide against the pull request at which a series has stopped."""
    item = series.items[0]
    ban = fork.ledgers.read(Dispositions).of_either(item.new, item.pr)
    if item.label and ban and TakenCommits(fork).keeps_out(ban):
        raise SyncbotError(
            f"{item.label} is in progress, but it is now left out: {ban.why}",
            f"Run `syncbot {series.command} --abort`, commit that decision, and start again.",
        )


def _run(fork: Fork, series: CommitSeries, reports: list[MergeReport]) -> MergeReport:
    has_answers = bool(reports)
    for index in range(len(series.items)):
        step = msgspec.structs.replace(series, items=series.items[index:])
        try:
            report = session.take(fork, step)
        except SyncbotError as error:
            if not reports or has_answers or MergeRecords(fork).pending():
                raise _with_progress(error, reports, step) from None
            fork.git.run("reset", "--quiet", "--keep", series.start)  # a refusal changes nothing
            raise SyncbotError(f"{error.message}. That stopped it at {step.items[0].label}", error.fix) from None
        reports += [report] if report.state != "up-to-date" or not step.items[1:] else []
        if report.state == "in-progress":
            break
        if any(file.path.startswith(".syncbot/") for file in report.files):  # a new runtime brings rules
            fork = Fork(fork.root)
    return _joined(reports)


def _with_progress(error: SyncbotError, reports: list[MergeReport], step: CommitSeries) -> SyncbotError:
    if done := [each.label for report in reports for each in report.ported]:
        message = f"{error.message}. That stopped it at {step.items[0].label}, after it had committed {', '.join(done)}"
        return SyncbotError(message, error.fix)
    return error


def _joined(reports: list[MergeReport]) -> MergeReport:
    """The last report, with all that the earlier ones had to say. It covers a range only where they follow on."""
    *earlier, last = reports
    if not earlier:
        return last
    files: dict[str, FileResult] = {}
    for file in (file for report in reports for file in report.files):
        if known := files.get(file.path):
            file.upstream_commits = list(dict.fromkeys([*known.upstream_commits, *file.upstream_commits]))
            file.resolutions, file.held = known.resolutions + file.resolutions, file.held or known.held
            file.causes = list(dict.fromkeys([*known.causes, *file.causes]))
            file.rules = list(dict.fromkeys([*known.rules, *file.rules]))
            is_lesser = file.status in ("unchanged", "held") or (known.status, file.status) == ("added", "merged")
            file.status = known.status if is_lesser else file.status
        files[file.path] = file
    follows_on = all(before.new == after.old for before, after in zip(earlier, reports[1:], strict=True))
    return msgspec.structs.replace(
        last,
        old=earlier[0].old if follows_on else last.old,
        files=sorted(files.values(), key=lambda file: file.path),
        notices=list(dict.fromkeys(notice for report in reports for notice in report.notices)),
        **{
            name: [each for report in reports for each in getattr(report, name)]
            for name in ("upstream_commits", "left_out", "ported", "findings", "settled", "dropped")
        },
    )

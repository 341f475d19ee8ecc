"""Starts, finishes and aborts a merge. Each step is journalled, so that it can be redone or undone if cut short."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from msgspec import UNSET
from msgspec.structs import replace

from syncbot.audit.merge_checks import merge_findings
from syncbot.errors import SyncbotError
from syncbot.fork.merge_report import MergeReport, Notice, Ported
from syncbot.fork.open_conflicts import with_markers
from syncbot.fork.pending_merge import PENDING, CommitSeries, Journal, MergeRecords, PendingMerge, to_json
from syncbot.fork.repository import RULES, Fork
from syncbot.formats import editing
from syncbot.formats.documents import FORMAT_VERSION
from syncbot.formats.finding import Finding, commit_label
from syncbot.git import lfs
from syncbot.git.blob_store import BlobStore
from syncbot.git.diffs import change_id, tree_diffs
from syncbot.git.history import read_commit, read_commits
from syncbot.git.locks import check_index_is_free, exclusive, private_index
from syncbot.git.ort import OURS
from syncbot.git.runner import FILE
from syncbot.git.upstream import Range
from syncbot.ledgers.history import History
from syncbot.merge import checkout, messages
from syncbot.merge.authorship import authorship
from syncbot.merge.blockers import blockers, settled
from syncbot.merge.doubts import lasting_doubts
from syncbot.merge.plan import Plan, plan_merge, plan_pick
from syncbot.merge.recording import record_sync
from syncbot.merge.settlements import NOTHING_BY_HAND, ByHand, by_hand, remember
from syncbot.merge.upstream_parent import upstream_parent

SAVED_REF = "refs/syncbot/aborted"


def require_previewable(fork: Fork) -> None:
    if fork.git.resolve("HEAD") is None:
        raise SyncbotError("the fork has no commit yet", "Commit its files first.")
    _require_none_pending(MergeRecords(fork))


def require_ready(fork: Fork) -> None:
    _require_none_pending(MergeRecords(fork))
    _ = fork.config, fork.rules  # a bad rule is the more useful thing to hear of than that it is uncommitted
    checkout.require_clean(fork.git)


def preview(
    fork: Fork, range_text: str | None = None, without: Collection[str] = (), *, checks: bool = True
) -> MergeReport:
    """What a merge into HEAD would do, under the rules in the work tree. Nothing is written to the fork."""
    require_previewable(fork)
    with fork.git.scratch() as git:
        report = plan_merge(fork, git, fork.upstream.range(range_text, fork.cutoff), without, checks=checks).report
    if dirty := checkout.uncommitted(fork.git):
        reason = "It has uncommitted changes, which a real merge refuses. The preview is of HEAD with these rules."
        report.notices.append(Notice(action="note", path=dirty[0], reason=reason))
    return report


def start(
    fork: Fork,
    range_text: str | None = None,
    commit: bool = False,
    without: Collection[str] = (),
    *,
    checks: bool = True,
) -> MergeReport:
    """Merge into the work tree and the index. `commit` commits that as it is, and finishes a merge that is clean."""
    with exclusive(fork.git):
        require_ready(fork)
        check_index_is_free(fork.git)
        plan = plan_merge(fork, fork.git, fork.upstream.range(range_text, fork.cutoff), without, checks=checks)
        return _begin(fork, plan, None, finishes=commit, commits_as_it_is=commit)


def take(fork: Fork, series: CommitSeries) -> MergeReport:
    """Merge the first item of a series, and commit it unless it needs a person."""
    with exclusive(fork.git):
        require_ready(fork)
        check_index_is_free(fork.git)
        item, git = series.items[0], fork.upstream.git
        span = Range(item.old, item.new)
        if series.command == "pick":
            plan = plan_pick(fork, fork.git, item, series.without)
            change = change_id(tree_diffs(git, *span, "similar", with_lines=True))
            series = replace(series, authorship=authorship(fork, span, item.pr), change=change)
        else:
            plan = plan_merge(fork, fork.git, span, series.without, checks=series.checks)
            last = read_commit(git, item.new)
            written = authorship(fork, Range(last.parent, last.id), item.pr) if item.label and last.parent else None
            series = replace(series, authorship=written)
            ported = Ported(label=last.label, title=last.title, upstream_commit=last.id, commit=None)
            plan.report.ported = [ported] if written else []
        plan.report.remaining = [each.label for each in series.items[1:] if each.label]
        return _begin(fork, plan, series, finishes=True, commits_as_it_is=False)


def _begin(
    fork: Fork, plan: Plan, series: CommitSeries | None, *, finishes: bool, commits_as_it_is: bool
) -> MergeReport:
    report, records = plan.report, MergeRecords(fork)
    if report.old == report.new and not report.files:
        report.state = "up-to-date"
        return report
    report.state = "in-progress"
    pending = _pending(fork, plan, series)
    store = BlobStore(fork.git)
    after = plan.after | {PENDING: store.add(FILE, to_json(pending))}
    tree = store.write_tree(after)
    with private_index(fork.git) as git:
        checkout.require_room(git, plan.before, after, tree)
    upstream_parent(fork, pending)  # to refuse now, and not after the conflicts are resolved
    lfs.copy_content(fork.upstream.git, fork.git, plan.lfs_objects)
    is_mechanical = commits_as_it_is and report.needs_a_person
    journal = Journal(version=FORMAT_VERSION, phase="applying", pending=pending, tree=tree, commit=is_mechanical)
    _apply(fork, records, journal)
    return _conclude(fork, records, pending, (), report.findings) if finishes and not report.needs_a_person else report


def _require_none_pending(records: MergeRecords) -> None:
    if pending := records.pending():
        command = f"syncbot {pending.command}"
        raise SyncbotError(
            f"the {pending.subject} is in progress",
            f"Finish it with `{command} --continue`, or undo it with `{command} --abort`.",
        )


def _pending(fork: Fork, plan: Plan, series: CommitSeries | None) -> PendingMerge:
    differing = {
        path for path in plan.before.keys() | plan.after.keys() if plan.before.get(path) != plan.after.get(path)
    }
    paths = sorted(differing | {path for path, stages in plan.stages.items() if stages})
    todays = fork.git.attempt("rev-parse", "--verify", "--quiet", f"HEAD:{RULES}").output.decode().strip()
    is_pick = plan.report.cutoff != plan.report.new or (series is not None and series.command == "pick")
    return PendingMerge(
        version=FORMAT_VERSION,
        start=plan.start,
        rules=fork.ledgers.read(History).syncs[-1].rules if is_pick else todays or fork.git.write_tree({}),
        labels=plan.labels,
        stages=plan.stages,
        sources=plan.sources,
        paths=paths,
        written={path: plan.after[path].oid if path in plan.after else None for path in paths},
        report=plan.report,
        landed=plan.landed,
        series=series,
    )


def _apply(fork: Fork, records: MergeRecords, journal: Journal) -> None:
    pending = journal.pending
    assert journal.tree is not None
    records.begin(journal)
    try:
        with private_index(fork.git) as git:
            checkout.check_out(git, journal.tree, needed=[*pending.stages, PENDING])
            stages = pending.stages
            if journal.commit:
                message = messages.mechanical_message(fork.config.upstream.name, pending.report)
                pending.report.commit = checkout.commit(
                    git, message, verify=False, parent=upstream_parent(fork, pending)
                )
                stages = {path: stages[path] for path in sorted(stages.keys() - with_markers(pending))}
            checkout.stage_conflicts(git, stages)
        records.note_staged_here(pending)
    except BaseException:
        with suppress(SyncbotError, OSError):  # then the journal stays, and --abort tries again
            _undo(fork, pending, pending.start)
            records.end()
        raise
    records.end()


def _undone_paths(fork: Fork, pending: PendingMerge, target: str) -> set[str]:
    return {*pending.paths, *(diff.path for diff in tree_diffs(fork.git, target, "HEAD"))}


def _undo(fork: Fork, pending: PendingMerge, target: str) -> None:
    head = fork.git.text("rev-parse", "HEAD")
    checkout.forget_parent(fork.git, pending.report.new)
    with private_index(fork.git) as git:
        checkout.restore(git, target, {PENDING, *_undone_paths(fork, pending, target)})
    if head != target:
        fork.git.run("update-ref", "-m", "syncbot merge --abort", "HEAD", target, head)


def _require_pending(records: MergeRecords) -> PendingMerge:
    pending = records.pending()
    if pending is None:
        raise SyncbotError("no merge is in progress", "Start one with `syncbot merge`.")
    return pending


def _is_committed(fork: Fork, pending: PendingMerge) -> bool:
    """Whether the final commit was made before an interruption."""
    head = read_commit(fork.git, "HEAD")
    return head.id != pending.start and messages.closing_trailers(pending.report).strip() in head.body


def _save_edits(fork: Fork, pending: PendingMerge, target: str) -> None:
    saved = checkout.snapshot(fork.git, _undone_paths(fork, pending, target))
    fork.git.run("update-ref", "--create-reflog", SAVED_REF, saved)


def _undo_target(fork: Fork, pending: PendingMerge) -> str:
    """The commit to go back to. Only the merge's own commits are dropped: the final one, and one with its record."""
    own_commits = int(_is_committed(fork, pending))
    own_commits += fork.git.attempt("cat-file", "-e", f"HEAD~{own_commits}:{PENDING}").status == 0
    target = fork.git.resolve(f"HEAD~{own_commits}")
    if target is None or (own_commits and target != pending.start):
        raise SyncbotError(
            f"there are other commits since the merge started from {pending.start[:9]}, and undoing it would drop them",
            f"If you want that, run `git reset --keep {pending.start[:9]}`.",
        )
    return target


def _apply_again(fork: Fork, records: MergeRecords, journal: Journal) -> None:
    pending = journal.pending
    if _undo_target(fork, pending) != pending.start:
        raise SyncbotError(
            "the merge was interrupted, and the branch has moved since",
            "Run `syncbot merge --abort`, then merge again.",
        )
    _save_edits(fork, pending, pending.start)
    _undo(fork, pending, pending.start)
    _apply(fork, records, journal)


def finish(fork: Fork, keep: Collection[str] = ()) -> MergeReport:
    """Commit the merge and advance the cutoff, unless something blocks that. `keep` accepts paths as they are."""
    with exclusive(fork.git):
        records = MergeRecords(fork)
        pending, journal = _require_pending(records), records.journal()
        if journal and journal.phase == "aborting":
            raise SyncbotError("an abort of this merge was interrupted", "Run `syncbot merge --abort` again.")
        if journal and journal.phase == "applying":
            _apply_again(fork, records, journal)
        pending.report.commit = None
        pending.report.blockers = blockers(fork, pending, records.was_staged_here(pending), keep)
        if pending.report.blockers:
            return pending.report
        report = _conclude(fork, records, pending, keep, _findings_now(fork, pending), by_hand(fork, pending))
    _check_again(fork, pending)
    return report


def _findings_now(fork: Fork, pending: PendingMerge) -> list[Finding]:
    """Those of what is about to be committed, or else those that the merge started with."""
    try:
        result = checkout.snapshot_of_merge(fork.git, pending)
        return merge_findings(fork, fork.mirror(pending.report.new), pending.start, result)
    except SyncbotError:  # `_check_again` tells why
        return pending.report.findings


def _check_again(fork: Fork, pending: PendingMerge) -> None:
    """The files in conflict were not checked, and faults may have been mended since. The commit stands either way."""
    report = pending.report
    report.unchecked = UNSET
    try:
        report.findings = merge_findings(fork, fork.mirror(report.new), pending.start, "HEAD")
    except SyncbotError as error:  # another clone may lack upstream, or the commit that the merge started from
        report.unchecked = error.message
        reason = "The fast checks could not be run on the finished merge."
        report.notices.append(Notice(action="note", path=".", reason=reason, detail=error.message))


def _conclude(
    fork: Fork,
    records: MergeRecords,
    pending: PendingMerge,
    keep: Collection[str],
    findings: Sequence[Finding],
    answers: ByHand = NOTHING_BY_HAND,
) -> MergeReport:
    settlements, dropped = [*pending.report.settled, *answers.settled], [*pending.report.dropped, *answers.dropped]
    history, record = (fork.root / History.FILE).read_bytes(), to_json(pending)
    edited = with_markers(pending) | {path for path in keep if pending.stages.get(path)}
    records.begin(Journal(version=FORMAT_VERSION, phase="finishing", pending=pending))
    try:
        record_sync(fork, pending, settlements, dropped, findings, lasting_doubts(pending, answers.notices))
        (fork.root / PENDING).unlink(missing_ok=True)
        with private_index(fork.git) as git:
            checkout.stage(git, [*edited, History.FILE, PENDING])
            if not _is_committed(fork, pending):
                message = messages.final_message(fork.config.upstream.name, pending)
                author = pending.series.authorship if pending.series else None
                checkout.commit(git, message, verify=True, author=author, parent=upstream_parent(fork, pending))
    except SyncbotError:  # most likely a hook said no
        if not _is_committed(fork, pending):
            editing.write_atomically(fork.root / History.FILE, history)
            editing.write_atomically(fork.root / PENDING, record)
            records.end()
        raise
    records.end()
    remember(fork, pending, "HEAD", pending.stages)
    pending.report.settled, pending.report.dropped = settlements, dropped
    pending.report.notices += answers.notices
    pending.report.state, pending.report.commit = "finished", fork.git.text("rev-parse", "HEAD")
    for each in pending.report.ported:
        each.commit = pending.report.commit
    return pending.report


def _answered(fork: Fork, records: MergeRecords, pending: PendingMerge) -> set[str]:
    """A file that is back as the fork had it may only have been thrown away before the abort, so it needs a record."""
    saved = fork.git.tree(SAVED_REF)
    paths = settled(fork, pending, records.was_staged_here(pending))
    recorded = {each.path for each in pending.answers}
    return {path for path in paths if path in recorded or saved.get(path) != pending.stages[path].get(OURS)}


def abort(fork: Fork) -> MergeReport:
    """Put the fork back as it was. What the merged files held is saved under a ref first."""
    with exclusive(fork.git):
        records = MergeRecords(fork)
        pending, journal = _require_pending(records), records.journal()
        target = _undo_target(fork, pending)
        if pending.series and target == pending.start:  # the commits of a series go together
            target = pending.series.start
        if journal is None or journal.phase != "aborting":
            _save_edits(fork, pending, target)
            remember(fork, pending, SAVED_REF, () if journal else _answered(fork, records, pending))
            if journal and journal.phase == "finishing":
                pending.paths.append(History.FILE)
            records.begin(Journal(version=FORMAT_VERSION, phase="aborting", pending=pending))
        earlier = _earlier_picks(fork, pending, target)
        _undo(fork, pending, target)
        records.end()
        report, cutoff = pending.report, Fork(fork.root).cutoff
        old = cutoff if pending.series and pending.command == "merge" else report.old
        ported = [*earlier, *report.ported]
        return MergeReport(state="aborted", old=old, new=report.new, cutoff=cutoff, saved=SAVED_REF, ported=ported)


def _earlier_picks(fork: Fork, pending: PendingMerge, target: str) -> list[Ported]:
    """Those that the same command made before the one in progress."""
    if pending.command != "pick" or target == pending.start:
        return []
    commits = read_commits(fork.git, f"{target}..{pending.start}", detail="messages")
    titles = {commit.parent: commit.title for commit in commits}
    with suppress(SyncbotError):  # an abort must work whatever became of the history
        return [
            Ported(label=commit_label(it.picked, it.pr), title=titles[it.fork], upstream_commit=it.picked, commit=None)
            for it in fork.ledgers.read(History).syncs
            if it.picked and it.fork and it.fork in titles
        ]
    return []

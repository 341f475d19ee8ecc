"""Starts, finishes and aborts a merge. Each step is journalled, so that it can be redone or undone if cut short."""

import datetime
from collections.abc import Collection
from contextlib import suppress

from syncbot import editing
from syncbot.documents import FORMAT_VERSION
from syncbot.errors import SyncbotError
from syncbot.fork import RULES, Fork
from syncbot.git import FILE
from syncbot.ledgers.history import HISTORY, History, Sync
from syncbot.locks import check_index_is_free, exclusive, private_index
from syncbot.merge import checkout, messages
from syncbot.merge.blockers import blockers, has_markers, settled
from syncbot.merge.memory import Memory
from syncbot.merge.pending import PENDING, Journal, Pending, Records, to_json
from syncbot.merge.plan import Plan, plan_merge
from syncbot.merge.report import MergeReport, Notice
from syncbot.merge.store import Store

SAVED_REF = "refs/syncbot/aborted"


def preview(fork: Fork, range_text: str | None = None, without: Collection[str] = ()) -> MergeReport:
    """What a merge into HEAD would do, under the rules in the work tree. Nothing is written to the fork."""
    if fork.git.resolve("HEAD") is None:
        raise SyncbotError("the fork has no commit yet", "Commit its files first.")
    _require_none_pending(Records(fork))
    with fork.git.scratch() as git:
        report = plan_merge(fork, git, fork.upstream.range(range_text, fork.cutoff), without).report
    if dirty := checkout.uncommitted(fork.git):
        reason = "It has uncommitted changes, which a real merge refuses. The preview is of HEAD with these rules."
        report.notices.append(Notice(action="note", path=dirty[0], reason=reason))
    return report


def start(
    fork: Fork, range_text: str | None = None, commit: bool = False, without: Collection[str] = ()
) -> MergeReport:
    """Merge into the work tree and the index. `commit` commits that as it is, and finishes a merge that is clean."""
    with exclusive(fork.git):
        records = Records(fork)
        _require_none_pending(records)
        _ = fork.config, fork.rules  # a bad rule is the more useful thing to hear of than that it is uncommitted
        checkout.require_clean(fork.git)
        check_index_is_free(fork.git)
        plan = plan_merge(fork, fork.git, fork.upstream.range(range_text, fork.cutoff), without)
        report = plan.report
        if report.old == report.new and not report.files:
            report.state = "up-to-date"
            return report
        report.state = "in-progress"
        pending = _pending(fork, plan)
        store = Store(fork.git)
        after = plan.after | {PENDING: store.add(FILE, to_json(pending))}
        tree = store.write_tree(after)
        with private_index(fork.git) as git:
            checkout.require_room(git, plan.before, after, tree)
        is_mechanical = commit and report.needs_a_person
        journal = Journal(version=FORMAT_VERSION, phase="applying", pending=pending, tree=tree, commit=is_mechanical)
        _apply(fork, records, journal)
        return _conclude(fork, records, pending, ()) if commit and not is_mechanical else report


def _require_none_pending(records: Records) -> None:
    if pending := records.pending():
        raise SyncbotError(
            f"the merge of {pending.report.old[:9]}..{pending.report.new[:9]} is in progress",
            "Finish it with `syncbot merge --continue`, or undo it with `syncbot merge --abort`.",
        )


def _pending(fork: Fork, plan: Plan) -> Pending:
    differing = {
        path for path in plan.before.keys() | plan.after.keys() if plan.before.get(path) != plan.after.get(path)
    }
    todays = fork.git.attempt("rev-parse", "--verify", "--quiet", f"HEAD:{RULES}").output.decode().strip()
    is_pick = plan.report.cutoff != plan.report.new
    return Pending(
        version=FORMAT_VERSION,
        start=plan.start,
        rules=fork.history.syncs[-1].rules if is_pick else todays or fork.git.write_tree({}),
        labels=plan.labels,
        stages=plan.stages,
        sources=plan.sources,
        paths=sorted(differing | {path for path, stages in plan.stages.items() if stages}),
        report=plan.report,
    )


def _apply(fork: Fork, records: Records, journal: Journal) -> None:
    pending = journal.pending
    assert journal.tree is not None
    records.begin(journal)
    try:
        with private_index(fork.git) as git:
            checkout.check_out(git, journal.tree)
            stages = pending.stages
            if journal.commit:
                message = messages.mechanical_message(fork.config.upstream.name, pending.report)
                pending.report.commit = checkout.commit(git, message, verify=False)
                stages = {path: entries for path, entries in stages.items() if not has_markers(pending, path)}
            checkout.stage_conflicts(git, stages)
        records.note_staged_here(pending)
    except BaseException:
        with suppress(SyncbotError, OSError):  # then the journal stays, and --abort tries again
            _undo(fork, pending)
            records.end()
        raise
    records.end()


def _undo(fork: Fork, pending: Pending) -> None:
    paths = {*pending.paths, PENDING}
    head = fork.git.text("rev-parse", "HEAD")
    if head != pending.start:
        paths.update(fork.git.records("diff", "--name-only", "-z", "--no-renames", pending.start, head))
    with private_index(fork.git) as git:
        checkout.restore(git, pending.start, paths)
    if head != pending.start:
        fork.git.run("update-ref", "-m", "syncbot merge --abort", "HEAD", pending.start, head)


def _require_pending(records: Records) -> Pending:
    pending = records.pending()
    if pending is None:
        raise SyncbotError("no merge is in progress", "Start one with `syncbot merge`.")
    return pending


def _is_committed(fork: Fork, pending: Pending) -> bool:
    """Whether the final commit was made before an interruption."""
    head = fork.git.text("log", "-1", "--no-show-signature", "--format=%H%n%B")
    trailers = messages.final_message("", pending.report).rpartition("\n\n")[2]
    return not head.startswith(pending.start) and trailers.strip() in head


def _save_edits(fork: Fork, pending: Pending) -> str:
    fork.git.run("update-ref", "--create-reflog", SAVED_REF, checkout.snapshot(fork.git, pending.paths))
    return SAVED_REF


def _remember(fork: Fork, pending: Pending, commit: str, paths: Collection[str]) -> None:
    memory, tree = Memory(fork.git), fork.git.tree(commit) if paths else {}
    for path in paths:
        memory.remember(path, pending.stages[path], pending.sources[path], tree.get(path))


def _require_undoable(fork: Fork, pending: Pending) -> None:
    own_commits = 2 if _is_committed(fork, pending) else 1
    if pending.start not in (fork.git.resolve(f"HEAD~{count}") for count in range(own_commits + 1)):
        raise SyncbotError(
            f"there are other commits since the merge started from {pending.start[:9]}, and undoing it would drop them",
            f"If you want that, run `git reset --keep {pending.start[:9]}`.",
        )


def finish(fork: Fork, keep: Collection[str] = ()) -> MergeReport:
    """Commit the merge and advance the cutoff, unless something blocks that. `keep` accepts paths as they are."""
    with exclusive(fork.git):
        records = Records(fork)
        pending, journal = _require_pending(records), records.journal()
        if journal and journal.phase == "aborting":
            raise SyncbotError("an abort of this merge was interrupted", "Run `syncbot merge --abort` again.")
        if journal and journal.phase == "applying":
            _require_undoable(fork, pending)
            _save_edits(fork, pending)
            _undo(fork, pending)
            _apply(fork, records, journal)
        pending.report.commit = None
        pending.report.blockers = blockers(fork, pending, records.was_staged_here(pending), keep)
        return pending.report if pending.report.blockers else _conclude(fork, records, pending, keep)


def _record_sync(fork: Fork, pending: Pending) -> None:
    report = pending.report
    sync = Sync(cutoff=report.cutoff, previous=report.old, fork=pending.start, rules=pending.rules)
    sync.date = datetime.date.today().isoformat()
    sync.picked = report.new if report.new != report.cutoff else None
    if fork.history.syncs[-1].fork != pending.start or fork.history.syncs[-1].previous != report.old:
        fork.edit_ledger(HISTORY, History, lambda content: editing.append(content, "syncs", sync))


def _conclude(fork: Fork, records: Records, pending: Pending, keep: Collection[str]) -> MergeReport:
    history, record = (fork.root / HISTORY).read_bytes(), to_json(pending)
    edited = [path for path in pending.stages if has_markers(pending, path) or (path in keep and pending.stages[path])]
    records.begin(Journal(version=FORMAT_VERSION, phase="finishing", pending=pending))
    try:
        _record_sync(fork, pending)
        (fork.root / PENDING).unlink(missing_ok=True)
        with private_index(fork.git) as git:
            checkout.stage(git, [*edited, HISTORY, PENDING])
            if not _is_committed(fork, pending):
                checkout.commit(git, messages.final_message(fork.config.upstream.name, pending.report), verify=True)
    except SyncbotError:  # most likely a hook said no
        if not _is_committed(fork, pending):
            editing.write_atomically(fork.root / HISTORY, history)
            editing.write_atomically(fork.root / PENDING, record)
            records.end()
        raise
    records.end()
    _remember(fork, pending, "HEAD", pending.stages)
    pending.report.state, pending.report.commit = "finished", fork.git.text("rev-parse", "HEAD")
    return pending.report


def abort(fork: Fork) -> MergeReport:
    """Put the fork back as it was. What the merged files held is saved under a ref first."""
    with exclusive(fork.git):
        records = Records(fork)
        pending, journal = _require_pending(records), records.journal()
        _require_undoable(fork, pending)
        if journal is None or journal.phase != "aborting":
            _save_edits(fork, pending)
            _remember(
                fork, pending, SAVED_REF, () if journal else settled(fork, pending, records.was_staged_here(pending))
            )
            if journal and journal.phase == "finishing":
                pending.paths.append(HISTORY)
            records.begin(Journal(version=FORMAT_VERSION, phase="aborting", pending=pending))
        _undo(fork, pending)
        records.end()
        report = pending.report
        return MergeReport(state="aborted", old=report.old, new=report.new, cutoff=fork.cutoff, saved=SAVED_REF)

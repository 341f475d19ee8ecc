"""Previews an upgrade, or stages all of its safe changes in one step."""

from contextlib import suppress

from syncbot.errors import SyncbotError
from syncbot.fork.pending_merge import MergeRecords
from syncbot.fork.repository import Fork
from syncbot.git.blob_store import BlobStore
from syncbot.git.locks import check_index_is_free, exclusive, private_index
from syncbot.git.runner import FILE, Git
from syncbot.merge import checkout, session
from syncbot.upgrade.changes import SafeChanges
from syncbot.upgrade.plan import UpgradeRequest, plan_upgrade
from syncbot.upgrade.report import UpgradeReport


def preview_upgrade(fork: Fork, request: UpgradeRequest) -> UpgradeReport:
    """Of the work tree as it is, so that it can be run again after each repair."""
    plan = plan_upgrade(fork, request, is_dry_run=True)
    if plan.obstacle:
        plan.report.notes.append(f"A real run would stop here. {plan.obstacle.message}. {plan.obstacle.fix}")
    if MergeRecords(fork).pending():
        plan.report.notes.append("A merge is in progress, and the files that are in conflict were not checked in full.")
    return plan.report


def stage_upgrade(fork: Fork, request: UpgradeRequest) -> UpgradeReport:
    with exclusive(fork.git):
        session.require_previewable(fork)
        _require_clean(fork.git)
        check_index_is_free(fork.git)
        start = fork.git.resolve("HEAD")
        plan = plan_upgrade(fork, request, is_dry_run=False)
        if plan.obstacle:
            raise plan.obstacle
        _require_clean(fork.git)  # A download takes long enough for someone to edit a file, or to commit.
        if fork.git.resolve("HEAD") != start:
            raise SyncbotError("HEAD moved while the upgrade was worked out", "Run it again.")
        if plan.report.changed:
            _stage(fork.git, plan.changes, plan.report.changed)
    plan.report.state = "staged" if plan.report.changed else "unchanged"
    return plan.report


def _require_clean(git: Git) -> None:
    try:
        checkout.require_clean(git)
    except SyncbotError as error:
        raise SyncbotError(error.cause, error.fix.replace("merge --dry-run", "--dry-run")) from None


def _stage(git: Git, changes: SafeChanges, paths: list[str]) -> None:
    store, before = BlobStore(git), git.tree("HEAD")
    edited = {
        path: store.add(before[path].mode, changes.applied(path, store.read(before[path]))) for path in changes.edited
    }
    after = {changes.placed(path): entry for path, entry in (before | edited).items()}
    after |= {path: store.add(FILE, data) for path, data in changes.new_files.items()}
    tree = store.write_tree(after)
    with private_index(git) as aside:
        checkout.require_room(aside, before, after, tree)
    try:
        with private_index(git) as aside:
            checkout.check_out(aside, tree, needed=changes.new_files)
    except BaseException:
        with suppress(SyncbotError, OSError), private_index(git) as aside:
            checkout.restore(aside, "HEAD", paths)
        raise

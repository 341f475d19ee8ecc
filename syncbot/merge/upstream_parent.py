"""Makes upstream's commit a second parent of a sync, for a fork that shares upstream's history."""

from syncbot.errors import SyncbotError
from syncbot.fork.merge_report import MergeReport
from syncbot.fork.pending_merge import PendingMerge
from syncbot.fork.repository import CONFIG, Fork


def upstream_parent(fork: Fork, pending: PendingMerge) -> str | None:
    """Fetches it into the fork. A pick has none, since git would take all before it for merged."""
    report = pending.report
    if not fork.config.merge.upstream_as_parent or pending.as_sync().picked or report.old == report.new:
        return None
    if fork.git.is_ancestor(report.new, "HEAD"):
        return None
    _require_shared_history(fork, report)
    source = fork.upstream.git.private_path("HEAD").parent
    options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-maintenance", "--no-recurse-submodules")
    fork.git.run("-c", "protocol.version=2", "fetch", *options, "--", str(source), report.new)
    return report.new


def _require_shared_history(fork: Fork, report: MergeReport) -> None:
    """Upstream's objects are only borrowed to find out, so that a refusal leaves none of them in the fork."""
    objects = str(fork.upstream.git.private_path("objects")).replace("\\", "\\\\").replace('"', '\\"')
    both = fork.git.with_environment(GIT_ALTERNATE_OBJECT_DIRECTORIES=f'"{objects}"')
    if both.attempt("merge-base", "HEAD", report.new).status != 0:
        raise SyncbotError(
            "`merge.upstream_as_parent` is set, but the fork and upstream have no commit in common",
            "Take the setting out. If either is a shallow clone, run `git fetch --unshallow` there instead.",
            file=CONFIG,
        )

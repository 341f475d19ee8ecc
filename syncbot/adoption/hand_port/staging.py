"""Previews, stages and undoes the move onto the runtime."""

from collections.abc import Callable
from contextlib import suppress

from syncbot.adoption.hand_port.files import Overrides
from syncbot.adoption.hand_port.plan import plan_adoption
from syncbot.adoption.hand_port.report import RuntimeAdoption
from syncbot.errors import SyncbotError
from syncbot.fork.merge_report import Notice
from syncbot.fork.pack_record import read_pack_record, update_is_available
from syncbot.fork.repository import CONFIG, HOME, Fork
from syncbot.git import lfs
from syncbot.git.diffs import tree_diffs
from syncbot.git.locks import check_index_is_free, exclusive, private_index
from syncbot.git.runner import Git
from syncbot.merge import checkout, session
from syncbot.merge.runtime_bundle import BUNDLE
from syncbot.rules.packs import current_edition

_STAGED_REF = "refs/worktree/syncbot/runtime-adoption"
"""A commit of the staged tree, on top of HEAD. It is written first, so that even half a checkout can be undone."""


def preview(fork: Fork, profile: str | None, overrides: Overrides) -> RuntimeAdoption:
    """What adopting the runtime at HEAD would do. Nothing is written to the fork."""
    _require_a_hand_port(fork)
    session.require_previewable(fork)
    dirty = checkout.uncommitted(fork.git)
    if any(path.startswith(f"{HOME}/") for path in dirty):
        checkout.require_clean(fork.git)
    with fork.git.scratch() as git:
        report = plan_adoption(fork, git, profile, overrides).report
    if dirty:
        reason = "It has uncommitted changes, which a real adoption refuses. The preview is of HEAD."
        report.notices.append(Notice(action="note", path=dirty[0], reason=reason))
    return report


def stage(
    fork: Fork, profile: str | None, overrides: Overrides, announce: Callable[[RuntimeAdoption], object]
) -> RuntimeAdoption:
    """`announce` gets the report when nothing can refuse any more, and before anything changes."""
    with exclusive(fork.git):
        _require_a_hand_port(fork)
        session.require_ready(fork)
        check_index_is_free(fork.git)
        plan = plan_adoption(fork, fork.git, profile, overrides)
        checkout.require_clean(fork.git)  # Planning takes long enough for someone to edit a file.
        with private_index(fork.git) as git:
            checkout.require_room(git, plan.before, plan.after, plan.tree)
        announce(plan.report)
        lfs.copy_content(fork.upstream.git, fork.git, plan.lfs_objects)
        fork.git.run("update-ref", _STAGED_REF, fork.git.synthetic_commit(plan.tree, [plan.report.start]))
        try:
            with private_index(fork.git) as git:
                checkout.check_out(git, plan.tree, needed=[path for path in plan.after if path.startswith(f"{HOME}/")])
        except BaseException:
            with suppress(SyncbotError, OSError):  # then the ref stays, and --abort tries again
                _undo(fork.git, _staged_paths(fork.git))
            raise
    plan.report.state = "staged"
    return plan.report


def abort(git: Git) -> RuntimeAdoption:
    """Put back the files that the adoption changed. What they held is saved under a ref first."""
    with exclusive(git):
        if not (paths := _staged_paths(git)):
            is_committed = git.attempt("cat-file", "-e", f"HEAD:{BUNDLE}").status == 0
            raise SyncbotError(
                "no adoption of the runtime is staged",
                "To undo one that is committed, `git revert` its commit."
                if is_committed
                else "There is nothing to undo.",
            )
        git.run("update-ref", "--create-reflog", session.SAVED_REF, checkout.snapshot(git, paths))
        _undo(git, paths)
        return RuntimeAdoption(state="aborted", start=git.text("rev-parse", "HEAD"), saved=session.SAVED_REF)


def _staged_paths(git: Git) -> set[str]:
    """Empty once HEAD has moved on, or git has put the files back."""
    if git.resolve(_STAGED_REF) is None or git.resolve(f"{_STAGED_REF}^") != git.resolve("HEAD"):
        return set()
    paths = {diff.path for diff in tree_diffs(git, "HEAD", _STAGED_REF)}
    is_begun = any(path.startswith(f"{HOME}/") for path in paths.intersection(checkout.uncommitted(git)))
    return paths if is_begun or (git.directory / BUNDLE).exists() else set()


def _undo(git: Git, paths: set[str]) -> None:
    with private_index(git) as aside:
        checkout.restore(aside, "HEAD", paths)
    git.run("update-ref", "-d", _STAGED_REF)


def _require_a_hand_port(fork: Fork) -> None:
    if (fork.root / BUNDLE).exists():
        if _staged_paths(fork.git):
            raise SyncbotError(
                "an adoption of the runtime is staged", "Commit it, or undo it with `syncbot runtime adopt --abort`."
            )
        raise SyncbotError("the fork is on the runtime already", "`syncbot merge` keeps the runtime up to date.")
    if fork.config.engine is None:
        raise SyncbotError(
            f"the fork has no engine to move onto the runtime: {CONFIG} has no `engine` section",
            "If it is a port to an engine, add that section, as `syncbot init --profile NAME` writes it.",
        )
    # The packs that stay must be those that the runtime's were written for.
    if update_is_available(fork):
        raise SyncbotError(
            "this syncbot ships newer rules than the fork has", "Run `syncbot rules update`, and commit."
        )
    if (record := read_pack_record(fork)) and record.is_later_than(current_edition()):
        raise SyncbotError("the fork has newer rules than this syncbot ships", "Upgrade syncbot.")

"""Which of upstream's commits, and which of the fork's syncs, a review covers."""

from typing import NamedTuple

from syncbot.errors import SyncbotError
from syncbot.fork.pending_merge import MergeRecords
from syncbot.fork.state import ForkState
from syncbot.formats import documents
from syncbot.git.runner import Git
from syncbot.git.upstream import Range
from syncbot.ledgers.history import History, Sync

_MAIN_BRANCHES = (
    *("refs/heads/main", "refs/heads/master"),
    *("refs/remotes/*/HEAD", "refs/remotes/*/main", "refs/remotes/*/master"),
)


class CoveredSyncs(NamedTuple):
    spans: list[Range]
    """One range, or one for each of several syncs."""
    syncs: list[Sync]
    """Those that brought them, oldest first. A merge in progress is the last."""
    before: list[Sync]
    """The history up to the first of them."""


def covered_syncs(
    state: ForkState, text: str | None = None, last: int | None = None, base: str | None = None
) -> CoveredSyncs:
    """Those of the range that a user names. By default, all that a pull request of this branch into `base` holds."""
    if base is not None and (text or last):
        raise SyncbotError("--base and a range both say what to cover", "Give one of the two.")
    pending = MergeRecords(state.fork).pending()
    history = [*state.ledgers.read(History).syncs, *([pending.as_sync()] if pending else [])]
    syncs = [] if text or last else _on_this_branch(state.fork.git, history, base)
    spans = [span for sync in syncs if (span := span_of(state, sync))]
    if not spans:
        if base is not None:
            raise SyncbotError(f"this branch has no sync or pick that {base} lacks", "Give another --base, or a range.")
        spans = [state.window(text, last)]
        commits = {commit.id for commit in state.commits(*spans[0])}
        syncs = [sync for sync in history if sync.previous and (sync.picked or sync.cutoff) in commits]
    start = next((index for index, sync in enumerate(history) if syncs and sync is syncs[0]), len(history))
    return CoveredSyncs(_joined(spans), syncs, history[:start])


def span_of(state: ForkState, sync: Sync) -> Range | None:
    """None if it brought no commit, or if upstream no longer has them."""
    resolve = state.fork.upstream.git.resolve
    old, new = sync.previous and resolve(sync.previous), resolve(sync.picked or sync.cutoff)
    return Range(old, new) if old and new and old != new else None


def _joined(spans: list[Range]) -> list[Range]:
    joined = spans[:1]
    for span in spans[1:]:
        if span.old == joined[-1].new:
            joined[-1] = Range(joined[-1].old, span.new)
        else:
            joined.append(span)
    return joined


def _on_this_branch(git: Git, history: list[Sync], base: str | None) -> list[Sync]:
    """Those that the nearest main branch lacks. Without such a branch, the picks that were made in a row."""
    if base is not None and not git.resolve(base):
        raise SyncbotError(
            f"the fork has no branch or commit {base}", "Name the branch that the pull request goes into."
        )
    current = git.attempt("symbolic-ref", "--quiet", "HEAD").output.strip().decode(errors="replace")
    bases = [base] if base else git.text("for-each-ref", "--format=%(refname)", *_MAIN_BRANCHES).splitlines()
    known = [each for name in bases if base or name != current if (each := _recorded_at(git, name)) is not None]
    lacking = ([sync for sync in history if sync.previous and _identity(sync) not in each] for each in known)
    if base:
        return next(lacking, [sync for sync in history if sync.previous])
    return min(lacking, key=len, default=[]) or _last_picks(git, history)


def _identity(sync: Sync) -> tuple[str | None, str]:
    return sync.previous, sync.picked or sync.cutoff


def _recorded_at(git: Git, revision: str) -> set[tuple[str | None, str]] | None:
    stored = git.attempt("cat-file", "blob", f"{revision}:{History.FILE}")
    if stored.status:
        return None
    return set(map(_identity, documents.parse(stored.output, f"{revision}:{History.FILE}").convert(History).syncs))


def _last_picks(git: Git, history: list[Sync]) -> list[Sync]:
    """Each of them started from the commit that the one before had made."""
    picks: list[Sync] = []
    for sync in reversed(history):
        if not (sync.change and sync.fork) or (picks and git.resolve(f"{picks[0].fork}^") != sync.fork):
            break
        picks.insert(0, sync)
    return picks

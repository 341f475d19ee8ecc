"""Which of upstream's commits a sync or a pick has brought to the fork."""

from syncbot.fork.state import ForkState
from syncbot.ledgers.history import History


def not_reached(state: ForkState, end: str) -> set[str]:
    """The commits up to `end` that still wait."""
    waiting = {commit.id for commit in state.commits(state.cutoff, end)}
    return waiting - taken_early(state) if waiting else waiting


def taken_early(state: ForkState) -> set[str]:
    """The commits that the fork took out of turn. The cutoff may have passed them since."""
    resolve = state.fork.upstream.git.resolve
    syncs = state.ledgers.read(History).syncs
    ranges = [(resolve(sync.previous), resolve(sync.picked)) for sync in syncs if sync.previous and sync.picked]
    ranges += [(state.merge.old, state.merge.new)] if state.merge else []
    return {commit.id for old, new in ranges if old and new for commit in state.commits(old, new)}


def left_out(state: ForkState) -> set[str]:
    """The commits that the cutoff has passed, and that a decision kept out."""
    return {commit.id for commit in state.left_out}

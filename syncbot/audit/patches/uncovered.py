"""Upstream's changes to its own engine patches that nobody has answered."""

import msgspec

from syncbot.fork.state import ForkState
from syncbot.git.history import Commit
from syncbot.git.upstream import Range
from syncbot.ledgers.dispositions import Dispositions
from syncbot.ledgers.gaps import Gaps
from syncbot.ledgers.patches import Patches


class Uncovered(msgspec.Struct, kw_only=True):
    path: str
    """Upstream's own path."""
    commits: list[str]
    merged: bool
    """Whether a sync has passed one of the commits."""


def uncovered_patches(state: ForkState, span: Range | None = None) -> list[Uncovered]:
    """The patches that changed, by default since the adoption, with no active gap and no decision about the change."""
    place = state.mirror.translator.paths.place
    old, new = span or (state.adopted_at, state.tip)
    waiting = {commit.id for commit in state.commits(state.cutoff, new)}
    changes: dict[str, list[Commit]] = {}
    for commit in state.commits(old, new):
        for path in commit.paths:
            if place(path).treatment == "patch" and not _is_covered(state, commit, path, place(path).path):
                changes.setdefault(path, []).append(commit)
    return [
        Uncovered(
            path=path,
            commits=[commit.label for commit in commits],
            merged=any(commit.id not in waiting for commit in commits),
        )
        for path, commits in sorted(changes.items())
    ]


def _is_covered(state: ForkState, commit: Commit, *spellings: str) -> bool:
    ledgers = state.ledgers
    if ledgers.read(Dispositions).of(commit) or any(
        gap.is_active and gap.concerns(*spellings) for gap in ledgers.read(Gaps).walk()
    ):
        return True
    git = state.fork.upstream.git
    ends = (git.resolve(each.up_to) for each in ledgers.read(Patches).judged if each.path in spellings)
    return any(end and git.is_ancestor(commit.id, end) for end in ends)

"""The pull requests that the fork does not have yet, each with what would happen if it were picked now."""

from typing import Literal

import msgspec

from syncbot.fork.repository import Fork
from syncbot.fork.taken import TakenCommits
from syncbot.git.dependencies import Dependencies
from syncbot.git.history import Commit, read_commits
from syncbot.git.upstream import Range
from syncbot.ledgers.dispositions import Decision
from syncbot.merge.trial import Trial, try_alone, try_diffs
from syncbot.system.cache import Cache

WaitingState = Literal["clean", "needs", "conflicts", "present", "kept-out", "waiting-on-gap", "excluded"]


class Waiting(msgspec.Struct):
    commit: str
    pr: int | None
    title: str
    date: str
    state: WaitingState = "clean"
    """`present`: the fork has the change already. `kept-out`: the rules let none of it in."""
    needs: list[str] = []
    """The nearest pull requests that it builds on, and that the fork lacks. Those may need others in turn."""
    conflicts: list[str] = []
    """The files in which it meets the fork's own edits."""
    gap: str | None = None
    reason: str | None = None
    """That of the decision which keeps it out."""
    undoes: bool = False
    """It takes back what those under `needs` did, so by itself it would change nothing."""


def backlog(fork: Fork, span: Range) -> tuple[list[Waiting], list[Waiting]]:
    """Those past the cutoff that were not picked, and those before it that were left out and may still come."""
    taken, git = TakenCommits(fork), fork.upstream.git
    behind = [each for each in taken.left_out if taken.ban(each) or taken.is_offered(each)]
    if span.old == span.new and not behind:
        return [], []
    history = taken.history(span.new)
    picked = taken.picked_among(history)
    commits = read_commits(git, "..".join(span), follow_renames=True, cache=Cache("history"))
    ahead = [commit for commit in commits if commit.id not in picked]
    bans = {commit.id: taken.ban(commit) for commit in (*behind, *ahead)}
    free = [commit for commit in ahead if not bans[commit.id]]
    trials = dict(zip((each.id for each in free), try_diffs(fork, git, [each.files for each in free]), strict=True))
    for commit in behind:
        if commit.parent and not bans[commit.id]:
            trials[commit.id] = try_alone(fork, taken.composer.git, taken.as_it_stands(Range(commit.parent, commit.id)))
    present = {commit for commit, trial in trials.items() if trial.is_present}
    needs = taken.dependencies(history, [commit.id for commit in ahead], also_taken=present)
    rows = {each.id: _waiting(each, bans[each.id], trials.get(each.id), needs) for each in (*behind, *ahead)}
    for commit in history:
        if commit.id in present and (undone := _undone_by(commit, needs)):
            rows[commit.id].state, rows[commit.id].needs, rows[commit.id].undoes = "needs", undone, True
    return [rows[each.id] for each in ahead], [rows[each.id] for each in behind]


def _undone_by(commit: Commit, needs: Dependencies) -> list[str]:
    """The lacking commits whose lines it only takes back, in some file. The fork has not had either change."""
    undone: list[str] = []
    for diff in commit.files:
        earlier = needs.at(commit.id, diff.path)
        diffs = [each for other in earlier for each in other.files if each.path in (diff.path, diff.old_path)]
        added, removed = {line for it in diffs for line in it.added}, {line for it in diffs for line in it.removed}
        if added.issuperset(diff.removed) and removed.issuperset(diff.added):
            undone += (each.label for each in earlier)
    return list(dict.fromkeys(undone))


def _waiting(commit: Commit, ban: Decision | None, trial: Trial | None, needs: Dependencies) -> Waiting:
    row = Waiting(commit.id, commit.pr, commit.title, commit.date)
    if ban or trial is None:
        assert ban is not None
        row.state = "excluded" if ban.disposition == "excluded" else "waiting-on-gap"
        row.gap, row.reason = ban.gap, ban.reason
    elif trial.is_present or trial.is_kept_out:
        row.state = "present" if trial.is_present else "kept-out"
    else:
        row.needs = [each.label for each in needs.nearest(commit.id, trial.conflicts.values())]
        row.conflicts = [path for path, theirs in trial.conflicts.items() if not needs.builds_on_any(commit.id, theirs)]
        row.state = "needs" if row.needs else "conflicts" if row.conflicts else "clean"
    return row

"""Finds the earlier picks that a range brings, be it as they were, rebased or squashed.

One that is found goes into the base of the merge, and the fork then gets upstream's last word on its lines. So a wrong
find would take a change out of the fork, and each sign that is trusted here is a strong one.
"""

import re
from collections.abc import Collection, Iterator, Sequence

from syncbot.fork.repository import Fork
from syncbot.fork.taken import OpenPick, TakenCommits, runs_of
from syncbot.git.diffs import change_id, tree_diffs
from syncbot.git.history import Commit, read_commit, read_commits
from syncbot.git.upstream import Range
from syncbot.ledgers.history import History
from syncbot.system.encoding import decode

_COMMITS_TRIED = 20
_BRANCHES_TRIED = 5


def landed_picks(fork: Fork, taken: TakenCommits, span: Range, pr: int | None = None) -> dict[str, Range]:
    """For each, by its end, the change that the fork took. `pr` is the pull request that all of the range is."""
    if not taken.picks:
        return {}
    git = fork.upstream.git
    inside = set(git.text("rev-list", "..".join(span)).split())
    found = {pick.span.new: pick.span for pick in taken.picks if pick.is_at_hand and pick.span.new in inside}
    others = [pick for pick in taken.picks if pick.change and pick.span.new not in found]
    if others:
        followed = taken.past_the_cutoff([fork.upstream.tip(), span.old])  # these come under their own ids
        others = [pick for pick in others if pick.span.new not in followed]
    if others:
        commits = read_commits(git, "..".join(span), detail="lines", follow_renames=True)
        found |= _in_another_form(fork, taken, others, commits, span, pr)
    return {pick.span.new: found[pick.span.new] for pick in taken.picks if pick.span.new in found}


def settled_picks(fork: Fork, taken: TakenCommits, landed: Collection[str], in_base: Collection[str]) -> set[str]:
    """The picks of which a merge can leave nothing behind: those in its base, those done, and those still to come."""
    made = {sync.picked for sync in fork.ledgers.read(History).syncs if sync.change and sync.picked}
    watched = made & {pick.span.new for pick in taken.picks}
    if watched - {*landed}:
        watched -= taken.past_the_cutoff([fork.upstream.tip()]) - {*landed}
    return made - watched | {*in_base}


def _in_another_form(
    fork: Fork, taken: TakenCommits, picks: list[OpenPick], commits: list[Commit], span: Range, pr: int | None
) -> Iterator[tuple[str, Range]]:
    git = fork.upstream.git
    copies = {change_id(each.files): Range(each.parent, each.id) for each in commits if each.parent and each.files}
    numbers = {pr, *(commit.pr for commit in commits)} - {None}
    by_end = {pick.span.new: pick for pick in picks}

    def is_copied(change: Range, name: str | None) -> bool:
        """The same lines may be changed in another place of the file."""
        return name is not None and name in copies and not taken.composer.lacks(copies[name].new, change)

    for pick in picks:
        if not pick.is_at_hand:
            yield from [(pick.span.new, copies[pick.change])] if pick.change in copies else []
        elif (
            pick.pr in numbers
            or is_copied(pick.span, pick.change)
            or _is_named(read_commit(git, pick.span.new, "lines"), commits)
            or any(is_copied(*each) for each in _changes_of_its_branches(fork, pick.span.new, span))
            or _has_come(taken, pick.span, _touching(fork, pick.span, commits), span)
        ):
            yield pick.span.new, pick.span
    for run in runs_of(picks):
        if run != by_end[run.new].span and _has_come(taken, run, _touching(fork, run, commits), span):
            end = run.new
            while end != run.old:
                yield end, by_end[end].span
                end = by_end[end].span.old


def _changes_of_its_branches(fork: Fork, commit: str, span: Range) -> Iterator[tuple[Range, str]]:
    """What a squash of each branch with this commit would change. The branch may have taken some of it back."""
    git = fork.upstream.git
    options = (f"--contains={commit}", f"--count={_BRANCHES_TRIED}", "--format=%(objectname)")
    for tip in dict.fromkeys(git.text("for-each-ref", *options).split()):
        if start := decode(git.attempt("merge-base", span.new, tip).output).strip():
            yield Range(start, tip), change_id(tree_diffs(git, start, tip, "similar", with_lines=True))


def _is_named(picked: Commit, commits: Sequence[Commit]) -> bool:
    """A rebase keeps the author, the date and the subject. A squash lists the subjects of what it joins.

    An author may use a subject twice, so it must also have changed one of the same lines.
    """
    for commit in commits:
        is_rebased = (commit.date, commit.subject) == (picked.date, picked.subject)
        is_listed = commit.title == picked.subject or f"* {picked.subject}" in commit.body.splitlines()
        is_squashed = commit.pr is not None and is_listed
        is_alike = commit.author == picked.author and (is_rebased or is_squashed) and {*picked.paths} <= {*commit.paths}
        if is_alike and not _changed(picked).isdisjoint(_changed(commit)):
            return True
    return False


def _changed(commit: Commit) -> set[tuple[str, str, str]]:
    sides = (
        (diff.path, sign, side) for diff in commit.files for sign, side in (("+", diff.added), ("-", diff.removed))
    )
    return {(path, sign, line.strip()) for path, sign, side in sides for line in side if re.search(r"\w", line)}


def _touching(fork: Fork, change: Range, commits: Sequence[Commit]) -> list[Commit]:
    paths = {diff.path for diff in tree_diffs(fork.upstream.git, *change)}
    return [commit for commit in commits if not paths.isdisjoint(commit.paths)]


def _has_come(taken: TakenCommits, change: Range, commits: list[Commit], span: Range) -> bool:
    """Whether upstream had all of a change at some point of the range, and not before it."""
    has = taken.composer.has
    tried = [span.new, *(commit.id for commit in commits[:_COMMITS_TRIED])] if commits else []
    return any(has(each, change) for each in tried) and not has(span.old, change)

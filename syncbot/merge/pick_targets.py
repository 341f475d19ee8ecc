"""Finds the pull requests that `pick` is given, and refuses those that must not be picked."""

import re
from collections.abc import Sequence

import msgspec

from syncbot.errors import SyncbotError
from syncbot.fork.pending_merge import SeriesItem
from syncbot.fork.repository import Fork
from syncbot.fork.taken import TakenCommits
from syncbot.formats.finding import commit_label
from syncbot.git.history import Commit, commit_ids, read_commit, read_commits
from syncbot.git.upstream import Range
from syncbot.merge.trial import try_alone
from syncbot.text.wording import excerpt, first_few

_NUMBER = re.compile(r"#?(\d{1,12})", re.ASCII)
_ID = re.compile(r"[0-9a-f]{4,64}")
_SHORTEST_NUMERIC_ID = 7
_NAMED = 5
_LACKING = ("omitted", "partly-ported", "held", "waiting-on-gap")


def pick_targets(fork: Fork, names: Sequence[str]) -> list[SeriesItem]:
    """In upstream's order, whatever the order of the names. What upstream has not merged comes last."""
    upstream, taken = fork.upstream, TakenCommits(fork)
    line = read_commits(upstream.git, upstream.tip(), detail="messages")
    items = list({item.new: item for item in (_find(fork, line, name.strip()) for name in names)}.values())
    for item in items:
        _require_wanted(fork, taken, item, is_alone=len(items) == 1)
    places = {commit.id: index for index, commit in enumerate(line)}

    def place(item: SeriesItem) -> tuple[int, int]:
        return (0, places[item.new]) if item.new in places else (1, len(commit_ids(upstream.git, item.new)))

    return sorted(items, key=place)


def _find(fork: Fork, line: list[Commit], name: str) -> SeriesItem:
    upstream, number = fork.upstream, _NUMBER.fullmatch(name)
    if ".." in name:
        raise SyncbotError(f"{name} is a range", "Name single pull requests, or use `syncbot merge --each`.")
    pr = int(number[1]) if number else None
    found = {commit.id: commit for commit in line if pr is not None and commit.pr == pr}
    if _ID.fullmatch(name) and (not number or len(name) >= _SHORTEST_NUMERIC_ID):
        ids = filter(None, map(upstream.git.resolve, upstream.git.text("rev-parse", f"--disambiguate={name}").split()))
        found |= {each: read_commit(upstream.git, each) for each in ids}
    if len(found) > 1:
        choices = first_few((f"{each.id[:12]} ({excerpt(each.subject)})" for each in found.values()), _NAMED)
        raise SyncbotError(f"{name} is ambiguous: it names {choices}", "Give the id of each commit that you want.")
    if not found and pr is not None:
        return _unmerged(fork, pr)
    commit = next(iter(found.values())) if found else read_commit(upstream.git, upstream.resolve(name, "commit"))
    if commit.parent is None:
        raise SyncbotError(
            f"upstream has nothing before {commit.label}, so what it changed is not known",
            "If upstream is a shallow clone, run `git fetch --unshallow` there.",
        )
    return SeriesItem(commit.parent, commit.id, commit.pr, commit.label)


def _unmerged(fork: Fork, pr: int) -> SeriesItem:
    upstream = fork.upstream
    head = upstream.pull_request_head(pr)
    if head is None:
        raise SyncbotError(
            f"unknown pull request #{pr}: no commit on the followed branch of {upstream.source} has that number",
            "`syncbot status` lists those that wait. If upstream is a local clone, run `git pull` there. "
            "One on another branch can be named by its commit.",
        )
    start = upstream.git.attempt("merge-base", upstream.tip(), head).output.decode().strip()
    if start in ("", head):
        raise SyncbotError(
            f"#{pr} {'was merged without its number' if start else 'is not based on the branch that is followed'}",
            f"Name its commits instead. The last is {head[:12]}.",
        )
    return SeriesItem(start, head, pr, commit_label(head, pr))


def _require_wanted(fork: Fork, taken: TakenCommits, item: SeriesItem, is_alone: bool) -> None:
    git, label, name = fork.upstream.git, item.label, item.pr or item.new[:12]
    commit = read_commits(git, item.new, detail="lines", follow_renames=True, limit=1)[0]
    commit = msgspec.structs.replace(commit, pr=item.pr)
    is_whole = commit.parent == item.old
    if ban := taken.ban(commit):
        way = f"Close {ban.gap}, or" if ban.disposition == "waiting-on-gap" else "To take it after all,"
        raise SyncbotError(
            f"{label} is left out: {ban.why}", f"{way} run `syncbot ledger decide {name} omitted --reason TEXT`."
        )
    if item.new in taken.picked or (is_whole and taken.picked_among([commit])):
        raise SyncbotError(f"{label} is already in the fork: it was picked", "Leave it out.")
    for pick in taken.picks:
        if (
            pick.is_at_hand
            and git.is_ancestor(item.new, pick.span.new)
            and not git.is_ancestor(item.new, pick.span.old)
        ):
            whole = commit_label(pick.span.new, pick.pr)
            raise SyncbotError(f"{label} is already in the fork: it was picked with {whole}", "Leave it out.")
    decision, is_left_out = taken.decision(commit), any(each.id == item.new for each in taken.left_out)
    change = Range(item.old, item.new)
    if git.is_ancestor(item.new, taken.cutoff):
        if taken.was_picked(item.new) and not is_left_out:
            raise SyncbotError(f"{label} is already in the fork: it was picked", "Leave it out.")
        if not is_left_out and not (decision and decision.disposition in _LACKING):
            raise SyncbotError(
                f"{label} is already in the fork: it lies before the cutoff {taken.cutoff[:9]}",
                f"If the fork lacks it, say so first: `syncbot ledger decide {name} omitted --reason TEXT`.",
            )
        if taken.was_taken_back(change):
            raise SyncbotError(
                f"nothing is left of {label}: upstream took it back before the cutoff",
                f"Leave it out, and run `syncbot ledger decide {name} superseded --reason TEXT`.",
            )
        git, change = taken.composer.git, taken.as_it_stands(change)
    if try_alone(fork, git, change).is_present and (is_alone or not _builds_on_others(taken, item)):
        raise SyncbotError(f"{label} is already in the fork: picking it would change nothing", "Leave it out.")


def _builds_on_others(taken: TakenCommits, item: SeriesItem) -> bool:
    """Then it may take back what another of the picks is about to bring."""
    return bool(taken.needs(Range(item.old, item.new))[0])

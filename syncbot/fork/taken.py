"""What the fork has taken of upstream: all up to the cutoff, with what it picked and without what it left out."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from syncbot.fork.pending_merge import MergeRecords
from syncbot.fork.repository import Fork
from syncbot.git.composing import Composer
from syncbot.git.dependencies import Dependencies
from syncbot.git.diffs import change_id, tree_diffs
from syncbot.git.history import Commit, commit_ids, read_commit, read_commits
from syncbot.git.upstream import Range
from syncbot.ledgers.dispositions import Decision, Dispositions
from syncbot.ledgers.gaps import Gaps
from syncbot.ledgers.history import History, Sync
from syncbot.system.cache import Cache
from syncbot.translate.mirror import Mirror

_SETTLED_BY_HAND = ("ported", "partly-ported")


class OpenPick(NamedTuple):
    """A change that was taken out of turn, and that no merge has reached yet."""

    span: Range
    pr: int | None
    change: str | None
    """Absent for a range that `merge` took out of turn."""
    is_at_hand: bool
    """Whether upstream still has its commits."""


class TakenCommits:
    """`syncs` is the history; by default the ledger's."""

    def __init__(self, fork: Fork, syncs: Sequence[Sync] | None = None) -> None:
        self._fork = fork
        self._ledgers = fork.ledgers
        self._syncs = syncs or self._ledgers.read(History).syncs

    @classmethod
    def with_pending(cls, fork: Fork) -> "TakenCommits":
        """As the work tree has it, which holds a merge in progress already."""
        pending = MergeRecords(fork).pending()
        return cls(fork, [*fork.ledgers.read(History).syncs, *([pending.as_sync()] if pending else [])])

    @cached_property
    def cutoff(self) -> str:
        return self._fork.upstream.resolve(self._syncs[-1].cutoff, "cutoff")

    @cached_property
    def composer(self) -> Composer:
        return Composer(self._fork.upstream.git)

    @cached_property
    def picks(self) -> list[OpenPick]:
        """In the order in which they were made."""
        syncs: dict[str, Sync] = {}
        for sync in self._syncs:
            syncs = {end: each for end, each in syncs.items() if end not in sync.landed}
            syncs |= {sync.picked: sync} if sync.picked and sync.previous else {}
        if not syncs:
            return []
        git = self._fork.upstream.git
        lost = git.missing(end for sync in syncs.values() for end in (sync.previous, sync.picked) if end)
        ahead = self.past_the_cutoff(syncs.keys() - lost)
        return [
            OpenPick(Range(sync.previous, end), sync.pr, sync.change, lost.isdisjoint((sync.previous, end)))
            for end, sync in syncs.items()
            if sync.previous and (end in ahead or end in lost)
        ]

    def past_the_cutoff(self, commits: Iterable[str]) -> set[str]:
        """These commits and all before them, as far as the cutoff does not have them."""
        git = self._fork.upstream.git
        cutoff = git.resolve(self._syncs[-1].cutoff)
        listed = "".join(f"{each}\n" for each in (*commits, *([f"^{cutoff}"] if cutoff else [])))
        return set(git.text("rev-list", "--stdin", stdin=listed.encode()).split())

    @cached_property
    def picked(self) -> frozenset[str]:
        """The commits past the cutoff that were picked, under the ids that they had then."""
        git = self._fork.upstream.git
        single = {pick.span.new for pick in self.picks if pick.change}
        ranges = ("..".join(pick.span) for pick in self.picks if pick.is_at_hand and not pick.change)
        return frozenset(single.union(*(commit_ids(git, each) for each in ranges)))

    def picked_among(self, commits: Sequence[Commit]) -> set[str]:
        """Those that were picked, also if upstream has rebased or squashed them since. `commits` have their lines."""
        ids = {commit.id for commit in commits}
        elsewhere = [pick for pick in self.picks if pick.change and pick.span.new not in ids]
        if not elsewhere:
            return ids & self.picked
        git, spans = self._fork.upstream.git, {it.change: it.span if it.is_at_hand else None for it in elsewhere}
        spans |= {change_id(tree_diffs(git, *span, "similar", with_lines=True)): span for span in runs_of(elsewhere)}
        alike = {it.id: spans[change] for it in commits if it.files and (change := change_id(it.files)) in spans}
        # The same lines may be changed in another place of the file.
        return (ids & self.picked) | {it for it, span in alike.items() if not (span and self.composer.lacks(it, span))}

    @cached_property
    def left_out(self) -> list[Commit]:
        """The commits before the cutoff that a merge kept out, and that were not picked or ported since."""
        ids: dict[str, None] = {}
        for sync in self._syncs:
            if sync.change and sync.picked in ids:
                del ids[sync.picked]
            ids |= dict.fromkeys(sync.left_out)
        if not ids:
            return []
        git = self._fork.upstream.git
        known = ids.keys() - git.missing(ids)
        behind = known - self.past_the_cutoff(known)
        commits = [read_commit(git, each, detail="files") for each in ids if each in behind]
        decisions = ((commit, self.decision(commit)) for commit in commits)
        return [commit for commit, each in decisions if not each or each.disposition not in _SETTLED_BY_HAND]

    def was_picked(self, commit: str) -> bool:
        """At any time, also before the cutoff."""
        return any(sync.change and sync.picked == commit for sync in self._syncs)

    def decision(self, commit: Commit) -> Decision | None:
        return self._ledgers.read(Dispositions).of(commit)

    def ban(self, commit: Commit) -> Decision | None:
        """The decision that keeps a commit out today."""
        decision = self.decision(commit)
        return decision if decision and self.keeps_out(decision) else None

    def keeps_out(self, decision: Decision) -> bool:
        """A gap that the ledger lacks has not been seen to close."""
        if decision.disposition == "waiting-on-gap":
            gap = self._ledgers.read(Gaps).get(decision.gap or "")
            return gap is None or gap.is_blocking
        return decision.disposition == "excluded"

    def is_offered(self, commit: Commit) -> bool:
        """Whether nothing stands any longer against a commit that was left out."""
        decision = self.decision(commit)
        is_free = not decision or (decision.disposition in ("waiting-on-gap", "omitted") and not self.ban(commit))
        return is_free and not (commit.parent and self.was_taken_back(Range(commit.parent, commit.id)))

    def as_it_stands(self, span: Range) -> Range:
        """What is left at the cutoff of an earlier change that the fork lacks, as two trees of the composer's."""
        tree = self.cutoff
        for commit in reversed(self.left_out):
            if commit.parent and commit.id != span.new:
                tree = self.composer.apply(Range(commit.id, commit.parent), tree).tree
        return Range(self.composer.apply(self._undoing(span), tree, winner="theirs").tree, tree)

    def _undoing(self, span: Range) -> Range:
        """Under the last names of its files. In one step, git could take a later copy for the renamed file."""
        git, undoing = self._fork.upstream.git, Range(span.new, span.old)
        paths = {diff.path for diff in tree_diffs(git, *span)}
        for commit in read_commits(git, f"{span.new}..{self.cutoff}", follow_renames=True, cache=Cache("history")):
            if moved := {diff.path for diff in commit.files if diff.is_rename and diff.old_path in paths}:
                paths |= moved
                undoing = Range(commit.id, self.composer.apply(undoing, commit.id, winner="theirs").tree)
        return undoing

    def was_taken_back(self, span: Range) -> bool:
        """Whether upstream undid all of such a change before the cutoff."""
        return self.composer.are_alike(*self.as_it_stands(span))

    def history(self, end: str) -> list[Commit]:
        """With their lines, the commits up to `end` from the first that the fork lacks."""
        git = self._fork.upstream.git
        parents = [commit.parent for commit in self.left_out if commit.parent]
        start = git.text("merge-base", "--octopus", self.cutoff, *parents) if parents else self.cutoff
        return read_commits(git, f"{start}..{end}", detail="lines", follow_renames=True, cache=Cache("history"))

    def dependencies(
        self, history: Sequence[Commit], lacking: Collection[str], also_taken: Collection[str] = ()
    ) -> Dependencies:
        """`lacking` is the commits past the cutoff that count as absent, besides those that were left out."""
        return Dependencies(
            self._fork.upstream.git, history, {*lacking, *(each.id for each in self.left_out)} - {*also_taken}
        )

    def needs(self, span: Range, also_taken: Collection[str] = ()) -> tuple[list[Commit], Dependencies]:
        """The commits that a change builds on and that the fork lacks, oldest first, and how it does."""
        history = self.history(span.new)
        own = set(commit_ids(self._fork.upstream.git, "..".join(span)))
        ahead = self.past_the_cutoff([span.new]) - self.picked_among(history) - own
        found = self.dependencies(history, ahead, also_taken)
        needed = {each.id for commit in own for each in found.every(commit)} - own
        return [commit for commit in history if commit.id in needed], found

    def mirror(self) -> Mirror:
        """Where a later commit rewrote the lines of one that was left out, those stay as upstream has them."""
        changes = [Range(commit.id, commit.parent) for commit in reversed(self.left_out) if commit.parent]
        changes += (pick.span for pick in self.picks if pick.change and pick.is_at_hand)
        if not changes:
            return self._fork.mirror(self.cutoff)
        tree = self.cutoff
        for change in changes:
            tree = self.composer.apply(change, tree).tree
        return Mirror(self.composer.git, self.cutoff, self._fork.rules, tree)


def runs_of(picks: Sequence[OpenPick]) -> list[Range]:
    """Each longest run of picks that follow one another, as one range. A squash makes one commit of such a run."""
    ends = {pick.span.old: pick.span.new for pick in picks if pick.is_at_hand}
    runs = []
    for start in ends.keys() - ends.values():
        end = ends[start]
        while end in ends:
            end = ends[end]
        runs.append(Range(start, end))
    return sorted(runs)


def taken_mirror(fork: Fork, cutoff: str | None = None) -> Mirror:
    """The mirror of what the fork has taken, where `cutoff` is its own or that of the merge in progress."""
    wanted = fork.upstream.resolve(cutoff) if cutoff else fork.upstream.resolve(fork.cutoff, "cutoff")
    for taken in (TakenCommits.with_pending(fork), TakenCommits(fork)):
        if taken.cutoff == wanted:
            return taken.mirror()
    return fork.mirror(wanted)

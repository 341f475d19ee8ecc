"""Finds the branch of upstream that a fork came from, and the cutoff on it.

A fork that follows the wrong branch takes in the wrong work, or on a dead branch none at all. So the default branch is
left only on evidence: first that of commits, then that of files. What else came into question is reported.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import msgspec

from syncbot.adoption.branch_evidence import BranchEvidence, is_long_lived
from syncbot.errors import SyncbotError
from syncbot.git.commit_graph import CommitGraph
from syncbot.git.history import commit_ids
from syncbot.git.runner import Git
from syncbot.git.upstream import Upstream
from syncbot.learn.cutoff import CutoffSearch, Fit
from syncbot.rules.ruleset import RuleSet
from syncbot.text.wording import first_few

_NAMED = 3
_MOST_FITTED = 20
"""Of the long-lived branches, and of the others, only so many are compared by their files."""


class FollowedBranch(msgspec.Struct):
    name: str | None
    """Absent where upstream's HEAD is on no branch."""
    reason: str
    is_recorded: bool
    """Whether the config names it. Otherwise the fork follows whichever branch is upstream's default."""
    passed_over: dict[str, str] = {}
    """The other branches that came into question, each with what spoke against it."""
    has_cutoff: bool = True


class StartingPoint(NamedTuple):
    branch: FollowedBranch
    cutoff: str
    fit: Fit | None = None


def find_starting_point(
    fork: Git, upstream: Upstream, rules: RuleSet, at: str | None, branch: str | None
) -> StartingPoint:
    """Whichever of the cutoff `at` and the `branch` is given is taken as it is."""
    search = _BranchSearch(fork, upstream, rules)
    if branch is not None:
        return search.given(branch, at)
    return search.by_the_fork() if at is None else search.by_cutoff(at)


class _BranchSearch:
    def __init__(self, fork: Git, upstream: Upstream, rules: RuleSet) -> None:
        self._fork, self._upstream, self._rules = fork, upstream, rules
        self._passed_over: dict[str, str] = {}

    def given(self, name: str, at: str | None) -> StartingPoint:
        tip = self._upstream.require_branch(name)
        branch = FollowedBranch(name, "--branch names it", is_recorded=True)
        if at is None:
            return self._fitted(branch, CutoffSearch(self._fork, self._upstream, self._rules, tip))
        cutoff = self._upstream.resolve(at)
        if not self._upstream.git.is_ancestor(cutoff, tip):
            having = first_few(self._upstream.branches(having=cutoff), _NAMED)
            raise SyncbotError(
                f"upstream's branch {name} does not have {at}{f', which is on {having}' if having else ''}",
                "Give a commit of that branch, or leave out --at or --branch for init to find.",
            )
        return StartingPoint(branch, cutoff)

    def by_cutoff(self, at: str) -> StartingPoint:
        cutoff = self._upstream.resolve(at)
        if self._is_on_the_trunk(cutoff):
            return StartingPoint(self._default("it has the cutoff"), cutoff)
        is_merged = bool(self._default_tip and self._upstream.git.is_ancestor(cutoff, self._default_tip))
        if not is_merged and (name := self._upstream.branch_named(at)):
            return StartingPoint(FollowedBranch(name, "--at names it", is_recorded=True), cutoff)
        having = (name for name in self._upstream.branches(having=cutoff) if not is_merged or is_long_lived(name))
        ranks = {name: self._standing(name) for name in having if cutoff in self._own_commits(name)}
        if name := self._first_that_stands(ranks, cutoff):
            reason = "the cutoff was made on it" if is_merged else "it has the cutoff, which the default branch lacks"
            return StartingPoint(self._other(name, reason), cutoff)
        branch = self._default("it has the cutoff" if is_merged else "no branch to follow has the cutoff")
        branch.has_cutoff = is_merged
        return StartingPoint(branch, cutoff)

    def by_the_fork(self) -> StartingPoint:
        if self._fork.resolve("HEAD") and self._others:
            if name := self._first_that_stands(self._ranks_by_commits()):
                return self._fitted_on(name, "the fork has commits that were made on it")
            if name := self._first_that_stands(self._ranks_by_files()):
                return self._fitted_on(name, "it fits the fork's files better than the default branch does")
        reason = "no other is closer to the fork" if self._others else "upstream has no other"
        return self._fitted(self._default(reason), self._on_default)

    def _is_on_the_trunk(self, commit: str) -> bool:
        """This is the usual case, so it reads no other branch and fetches nothing."""
        git = self._upstream.git
        later = git.attempt("rev-list", "--first-parent", "--parents", "HEAD", f"^{commit}", "--").output.splitlines()
        return later[-1].split()[1:2] == [commit.encode()] if later else git.resolve("HEAD") == commit

    @cached_property
    def _others(self) -> dict[str, str]:
        """The tip of each branch but the default one."""
        branches, default = self._upstream.branches(), self._upstream.default_branch()
        return {name: tip for name, tip in branches.items() if name != default}

    @cached_property
    def _default_tip(self) -> str | None:
        self._upstream.refresh()
        return self._upstream.git.resolve("HEAD")

    @cached_property
    def _graph(self) -> CommitGraph:
        return CommitGraph(self._upstream.git, self._others.values(), self._default_tip)

    @cached_property
    def _on_default(self) -> CutoffSearch:
        return CutoffSearch(self._fork, self._upstream, self._rules, self._upstream.tip())

    @cached_property
    def _evidence(self) -> BranchEvidence:
        return BranchEvidence(self._fork, self._upstream, self._graph, self._rules)

    @cached_property
    def _last_shared(self) -> str | None:
        """The newest commit of the trunk in the fork's history."""
        return next((commit for commit in self._graph.trunk if commit in self._evidence.fork_commits), None)

    def _own_commits(self, name: str) -> set[str]:
        """What the default branch lacks. A long-lived branch that goes on also keeps what was merged from it."""
        if name not in self._others:
            return set()
        tip = self._others[name]
        unmerged = self._graph.ancestors(tip, self._graph.merged)
        return unmerged.union(self._graph.line(tip)) if unmerged and is_long_lived(name) else unmerged

    def _standing(self, name: str) -> tuple[int, ...]:
        """Decides between branches that have the same commits of the fork."""
        return name in self._evidence.checked_out, is_long_lived(name)

    def _is_left_behind(self, name: str) -> bool:
        """Whether the fork has commits of the default branch that this one lacks."""
        return self._graph.age(self._graph.last_of_trunk(self._others[name])) > self._graph.age(self._last_shared)

    def _ranks_by_commits(self) -> dict[str, tuple[int, ...]]:
        apart = self._evidence.fork_commits - self._graph.ancestors(self._last_shared)
        fork_line = set(commit_ids(self._fork, "HEAD"))
        ranks = {}
        for name in self._others:
            if not (shared := self._own_commits(name) & apart):
                continue
            if self._is_left_behind(name):
                self._passed_over[name] = "the fork has later commits of the default branch"
            elif not (shared & fork_line or is_long_lived(name)):
                self._passed_over[name] = "the fork merged it, but did not start from it"
            else:
                ranks[name] = (len(shared & fork_line), *self._standing(name), len(shared))
        return ranks

    def _ranks_by_files(self) -> dict[str, tuple[int, ...]]:
        """A fork with upstream's history may have gone on to port a long-lived branch, but did not start on another."""
        graph, search = self._graph, self._on_default
        names = [name for name in self._others if name not in self._passed_over and self._own_commits(name)]
        if self._last_shared:
            names = [name for name in names if is_long_lived(name) and not self._is_left_behind(name)]
        lines = {name: graph.line(self._others[name]) for name in names}
        bases = {name: graph.first_parent(line[-1]) for name, line in lines.items()}

        def distance(name: str) -> int:
            left, last_merged = graph.age(bases[name]), graph.age(graph.last_of_trunk(self._others[name]))
            fitted = graph.age(search.fit.commit)
            return max(fitted - left, last_merged - fitted, 0)

        names.sort(key=distance)
        lasting, passing = ([name for name in names if is_long_lived(name) == kind] for kind in (True, False))
        ranks = {}
        for name in lasting[:_MOST_FITTED] + passing[:_MOST_FITTED]:
            commit = search.best_of(bases[name], self._others[name])
            if self._evidence.has_the_work_of(name, commit, search) and (lead := search.lead(commit)) > 0:
                ranks[name] = (lead, *self._standing(name))
        return ranks

    def _first_that_stands(self, ranks: dict[str, tuple[int, ...]], cutoff: str | None = None) -> str | None:
        """The branch of the highest rank against which nothing speaks."""
        for rank in sorted(set(ranks.values()), reverse=True):
            equals = [name for name in ranks if ranks[name] == rank]
            merged = self._merged_among(equals)
            equals.sort(key=lambda name: (self._others[name] in merged, len(name), name))
            search = self._on_default if self._default_tip and self._fork.resolve("HEAD") else None
            for position, name in enumerate(equals, 1):
                if not (objection := self._evidence.objection(name, self._others[name], cutoff, search)):
                    self._passed_over |= dict.fromkeys(equals[position:], "it fits just as well")
                    return name
                self._passed_over[name] = objection
        return None

    def _merged_among(self, names: Iterable[str]) -> set[str]:
        """The commits that came into one of these branches by a merge."""
        graph, tips = self._graph, (self._others[name] for name in names)
        return {commit for tip in tips for commit in graph.ancestors(tip, graph.merged).difference(graph.line(tip))}

    def _default(self, reason: str) -> FollowedBranch:
        return FollowedBranch(self._upstream.default_branch(), reason, False, self._passed_over)

    def _other(self, name: str, reason: str) -> FollowedBranch:
        return FollowedBranch(name, reason, True, self._passed_over)

    def _fitted_on(self, name: str, reason: str) -> StartingPoint:
        search = CutoffSearch(self._fork, self._upstream, self._rules, self._others[name])
        return self._fitted(self._other(name, reason), search)

    def _fitted(self, branch: FollowedBranch, search: CutoffSearch) -> StartingPoint:
        fit = search.proposal()
        return StartingPoint(branch, fit.commit, fit)

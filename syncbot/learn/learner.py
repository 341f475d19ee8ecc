"""Runs the stages of learning: names first, since every later stage compares translated text."""

from collections.abc import Collection, Sequence

import msgspec

from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork
from syncbot.learn.changelogs import learn_changelogs
from syncbot.learn.comparison import Snapshot, TreeComparison
from syncbot.learn.files import learn_exclusions, learn_moves, learn_ownership
from syncbot.learn.flags import learn_flags
from syncbot.learn.names import learn_longer_words, learn_names
from syncbot.learn.past_of_files import PastOfFiles
from syncbot.learn.proposal import Proposal, Rejection
from syncbot.learn.stamps import learn_stamps
from syncbot.learn.upstream_work import UpstreamWork
from syncbot.learn.vetting import vet

KINDS = ("name", "module", "text", "protect", "path", "flag-family", "flag", "exclude", "own", "release", "watch")


class Learned(msgspec.Struct, kw_only=True):
    upstream_commit: str
    fork_commit: str
    unexplained_before: int
    """The carried lines of upstream that the fork lacks under today's rules."""
    unexplained_after: int
    """The same with every proposal, whether it was chosen or not."""
    proposals: list[Proposal]
    rejected: list[Rejection]
    """What the fork suggests, but is work on one side and no rule, or would fail `rules check`."""
    written: str | None = None
    """The file that the rules were added to."""


def learn(
    fork: Fork,
    at: str | None = None,
    min_support: int | None = None,
    only: Collection[str] = (),
    skip: Collection[str] = (),
) -> Learned:
    """Compare HEAD with upstream at the cutoff, or at `at`. `only` and `skip` choose proposals by id or kind."""
    head = fork.git.resolve("HEAD")
    if head is None:
        raise SyncbotError("the fork has no commit yet", "Commit its files first.")
    commit = fork.upstream.resolve(at) if at else fork.upstream.resolve(fork.cutoff, "cutoff")
    comparison = TreeComparison(Snapshot(fork.upstream.git, commit), Snapshot(fork.git, head), fork.rules)
    if not comparison.pairs and comparison.carried:
        raise SyncbotError(
            f"no file of the fork resembles one of upstream at {commit[:9]}",
            "Check the upstream in .syncbot/config.yaml, and that the fork's files are committed.",
        )
    before = comparison.divergence()
    tip = _tip(fork) or commit
    work = UpstreamWork(comparison, tip)
    pasts = PastOfFiles(fork.upstream.git, commit, tip), PastOfFiles(fork.git, head)
    proposals = [
        *learn_names(comparison, work, min_support),
        *learn_longer_words(comparison, min_support),
        *learn_moves(comparison, work),
        *learn_flags(comparison, work, min_support),
        *learn_exclusions(comparison, work),
        *learn_changelogs(comparison, *pasts),
        *learn_ownership(comparison, work),
        *learn_stamps(comparison, *pasts),
    ]
    passing, rejected = vet(fork, _chosen(proposals, only, skip))
    return Learned(
        upstream_commit=commit,
        fork_commit=head,
        unexplained_before=before,
        unexplained_after=comparison.divergence(),
        proposals=passing,
        rejected=[*comparison.rejected, *rejected],
    )


def _tip(fork: Fork) -> str | None:
    """Later commits only add to the evidence, so learning goes on where they cannot be fetched."""
    try:
        return fork.upstream.tip()
    except SyncbotError:
        return None


def _chosen(proposals: Sequence[Proposal], only: Collection[str], skip: Collection[str]) -> list[Proposal]:
    for name in (*only, *skip):
        if name not in KINDS and all(name != proposal.rule.id for proposal in proposals):
            raise SyncbotError(
                f"no proposal has the id or kind {name}",
                f"Give an id that `syncbot rules learn` prints, or one of {', '.join(KINDS)}.",
            )

    def is_named(proposal: Proposal, names: Collection[str]) -> bool:
        return proposal.rule.id in names or proposal.rule.kind in names

    return [found for found in proposals if (not only or is_named(found, only)) and not is_named(found, skip)]

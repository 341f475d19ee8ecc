"""Finds the sync to replay: in the history ledger, from the arguments, or in the fork's own commits."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from syncbot.errors import SyncbotError
from syncbot.fork.repository import RULES, Fork
from syncbot.formats import documents
from syncbot.git.history import commit_ids
from syncbot.git.upstream import Range
from syncbot.learn.cutoff import Fit, Fitter
from syncbot.ledgers.history import History, Sync
from syncbot.rules.ruleset import RuleSet
from syncbot.system.progress import step
from syncbot.translate.translator import Translator

Source = Literal["ledger", "arguments", "fit"]

_MAX_FORK_COMMITS = 300
_HOW_TO_NAME = "Name the sync: syncbot rules replay OLD..NEW --before FORK_COMMIT --after FORK_COMMIT"


class PastSync(NamedTuple):
    span: Range
    before: str
    after: str
    """The fork's commit that the maintainers made of it."""
    source: Source
    earlier: RuleSet | None = None
    """The rules of the sync before this one, where there was one."""


def find_sync(fork: Fork, range_text: str | None, before: str | None, after: str | None) -> PastSync:
    """Whatever is not given is looked up in the ledger, or else fitted to the content of the fork's commits."""
    span = fork.upstream.range(range_text, fork.cutoff) if range_text else None
    if before is None and after is None:
        sync = _recorded(fork, span) or _Search(fork).sync(span)
    else:
        last = _fork_commit(fork, after or "HEAD")
        first = _fork_commit(fork, before or f"{last}^")
        source: Source = "arguments" if span else "fit"
        sync = PastSync(span or _Search(fork).span(first, last), first, last, source, _rules_at(fork, first))
    if sync.span.old == sync.span.new:
        raise SyncbotError(f"the range starts and ends at {sync.span.new[:9]}, so it has no commit", _HOW_TO_NAME)
    if sync.before == sync.after:
        raise SyncbotError(f"the fork's commits before and after are both {sync.after[:9]}", _HOW_TO_NAME)
    return sync


def _fork_commit(fork: Fork, revision: str) -> str:
    commit = fork.git.resolve(revision)
    if commit is None:
        raise SyncbotError(
            f"the fork has no commit {revision}",
            "--before and --after name commits of the fork. In a shallow clone, run `git fetch --unshallow`.",
        )
    return commit


def _history_at(fork: Fork, commit: str) -> list[Sync]:
    found = fork.git.attempt("cat-file", "blob", f"{commit}:{History.FILE}")
    if found.status != 0:
        return []
    return documents.parse(found.output, f"{History.FILE} at {commit[:9]}").convert(History).syncs


def _rules_at(fork: Fork, commit: str) -> RuleSet | None:
    """The rules that a commit of the fork was last synced with."""
    syncs = _history_at(fork, commit)
    if syncs and syncs[-1].rules and fork.git.resolve(syncs[-1].rules, "tree"):
        return RuleSet.from_tree(fork.git, syncs[-1].rules, f"{RULES} at {commit[:9]}")
    return None


def _recorded(fork: Fork, wanted: Range | None) -> PastSync | None:
    """The last sync in the ledger that took in upstream commits, or the one of a range."""
    for sync in reversed(fork.ledgers.read(History).syncs):
        end = sync.picked or sync.cutoff
        if sync.previous is None or sync.previous == end:
            continue
        span = Range(fork.upstream.resolve(sync.previous), fork.upstream.resolve(end))
        if wanted in (None, span):
            after = _recording_commit(fork, sync)
            # A rebase or a squash leaves the recorded commit behind; the sync is then taken to be one commit.
            is_kept = sync.fork is not None and fork.git.is_ancestor(sync.fork, after)
            before = _fork_commit(fork, sync.fork if sync.fork and is_kept else f"{after}^")
            return PastSync(span, before, after, "ledger", _rules_at(fork, before))
    return None


def _recording_commit(fork: Fork, sync: Sync) -> str:
    """The commit that finished a sync, which is the one that wrote it into the ledger."""
    found = None
    for commit in commit_ids(fork.git, "HEAD", paths=[History.FILE], first_parent=False):
        if not any(
            (entry.previous, entry.cutoff) == (sync.previous, sync.cutoff) for entry in _history_at(fork, commit)
        ):
            break
        found = commit
    if found is None:
        raise SyncbotError(f"no commit of the fork records the sync up to {sync.cutoff[:9]}", _HOW_TO_NAME)
    return found


class _Search:
    """For a fork that synced without syncbot: a sync is where the upstream commit that fits it best moves on."""

    def __init__(self, fork: Fork) -> None:
        self._fork = fork
        self._fitter = Fitter(fork.upstream.git, fork.upstream.tip(), Translator(fork.rules))

    def _fit(self, commit: str) -> Fit:
        with step(f"Fitting {commit[:9]} to upstream"):
            return self._fitter.fit(self._fork.git, commit)

    def span(self, before: str, after: str) -> Range:
        span = Range(self._fit(before).commit, self._fit(after).commit)
        if self._reaches(span.old, span.new):
            raise SyncbotError(f"{after[:9]} fits no later commit of upstream than {before[:9]} does", _HOW_TO_NAME)
        return span

    def _reaches(self, cutoff: str, commit: str) -> bool:
        return cutoff == commit or self._fork.upstream.git.is_ancestor(commit, cutoff)

    def _fitted_commits(self) -> Iterator[tuple[str, str]]:
        """The fork's commits with their cutoffs, newest first, as far back as they resemble upstream."""
        head = _fork_commit(self._fork, "HEAD")
        for commit in commit_ids(self._fork.git, head, limit=_MAX_FORK_COMMITS):
            fit = self._fit(commit)
            if fit.score <= 0:
                return
            yield commit, fit.commit

    def sync(self, wanted: Range | None) -> PastSync:
        after, reached = None, wanted.new if wanted else None
        for commit, cutoff in self._fitted_commits():
            reached = reached or cutoff
            if self._reaches(cutoff, reached):
                after = commit
            elif after and (wanted is None or self._reaches(wanted.old, cutoff)):
                return PastSync(wanted or Range(cutoff, reached), commit, after, "fit")
        raise SyncbotError(
            f"the ledger records no such sync, and the fork's last {_MAX_FORK_COMMITS} commits show none", _HOW_TO_NAME
        )

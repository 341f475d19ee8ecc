"""The fork at one moment: its files, its ledgers, and the upstream commit that it has reached."""

from functools import cached_property

from syncbot.engine.pinned import Pin, files_under, find_pin
from syncbot.errors import SyncbotError
from syncbot.fork.merge_report import MergeReport
from syncbot.fork.pending_merge import MergeRecords
from syncbot.fork.repository import Fork
from syncbot.fork.taken import TakenCommits
from syncbot.git.history import Commit, read_commit
from syncbot.git.trees import stand_in, work_tree
from syncbot.git.upstream import DEFAULT_RANGE, Range
from syncbot.ledgers.dispositions import is_named
from syncbot.ledgers.divergences import Divergence
from syncbot.ledgers.history import History
from syncbot.text.source import SourceTree
from syncbot.translate.mirror import Mirror


class ForkState:
    """Everything is read once, so make a new one after changing the fork."""

    def __init__(self, fork: Fork) -> None:
        self.fork = fork
        self.ledgers = fork.ledgers
        self._commits: dict[tuple[str | None, str], list[Commit]] = {}

    @cached_property
    def merge(self) -> MergeReport | None:
        """The merge in progress."""
        pending = MergeRecords(self.fork).pending()
        return pending.report if pending else None

    @cached_property
    def cutoff(self) -> str:
        """During a merge, the work tree already holds the new cutoff."""
        return self.fork.upstream.resolve(self.merge.cutoff if self.merge else self.fork.cutoff, "cutoff")

    @cached_property
    def adopted_at(self) -> str:
        """The first cutoff. If upstream has since been rebased, the present one stands in."""
        return self.fork.upstream.git.resolve(self.ledgers.read(History).syncs[0].cutoff) or self.cutoff

    @cached_property
    def tip(self) -> str:
        """Upstream's tip, or the cutoff if that is further on."""
        tip = self.fork.upstream.tip()
        return tip if self.fork.upstream.git.is_ancestor(self.cutoff, tip) else self.cutoff

    @cached_property
    def mirror(self) -> Mirror:
        """Of what the fork has taken: the cutoff, with what it picked and without what it left out."""
        return self.taken.mirror()

    @cached_property
    def taken(self) -> TakenCommits:
        return TakenCommits.with_pending(self.fork)

    @property
    def left_out(self) -> list[Commit]:
        """The commits before the cutoff that a merge kept out, and that the fork still lacks."""
        return self.taken.left_out

    @cached_property
    def mirror_of_tip(self) -> Mirror:
        return self.mirror if self.tip == self.mirror.tree else self.mirror.at(self.tip)

    @cached_property
    def files(self) -> SourceTree:
        return work_tree(self.fork.git)

    @cached_property
    def pin(self) -> Pin | None:
        """The release of the engine that the fork is built on."""
        engine = self.fork.config.engine
        return find_pin(engine, files_under(self.fork.root)) if engine else None

    @cached_property
    def last_sync(self) -> Range | None:
        """The range of the merge in progress, or else of the last one that brought anything."""
        if self.merge:
            return Range(self.merge.old, self.merge.new)
        resolve = self.fork.upstream.resolve
        for sync in reversed(self.ledgers.read(History).syncs):
            if sync.previous and sync.previous != (sync.picked or sync.cutoff):
                return Range(resolve(sync.previous), resolve(sync.picked or sync.cutoff))
        return None

    def window(self, text: str | None = None, last: int | None = None) -> Range:
        """The range that a user names. By default it is the last sync; before any, what waits upstream."""
        upstream = self.fork.upstream
        if last is None:
            if text is None and self.last_sync:
                return self.last_sync
            merged = [Range(sync.previous, sync.cutoff) for sync in self.ledgers.read(History).syncs if sync.previous]
            return upstream.range(text, self.fork.cutoff, merged)
        if text and ".." in text:
            raise SyncbotError(f"--last and the range {text} both say where to start", "Give NEW alone, or no range.")
        end = self.tip if text == DEFAULT_RANGE else upstream.resolve(text or self.cutoff)
        return Range(upstream.commits(None, end, last + 1)[0].id, end)

    def commits(self, old: str | None, new: str) -> list[Commit]:
        if (old, new) not in self._commits:
            self._commits[old, new] = self.fork.upstream.commits(old, new)
        return self._commits[old, new]

    def find_commit(self, name: str) -> Commit | None:
        """The first-parent commit of upstream that a pull request's number or an id names."""
        return next((commit for commit in reversed(self.commits(None, self.tip)) if is_named(commit, name)), None)

    def spellings(self, path: str) -> tuple[str, ...]:
        """A path of the fork, with upstream's for it."""
        file = self.mirror.files.get(path)
        return (path, file.upstream_path) if file else (path,)

    def changed_sides(self, divergence: Divergence) -> list[str]:
        """Which of `fork` and `upstream` no longer have what was accepted."""
        return divergence.changed_sides(*self.contents(divergence.path))

    def contents(self, path: str) -> tuple[bytes | None, bytes | None]:
        """A file of the fork, and of the mirror."""
        ours, file = self.files[path].data if path in self.files else None, self.mirror.files.get(path)
        return ours, self.mirror.read([path]).get(path, stand_in(file.source.oid)) if file else None

    @cached_property
    def _cutoff_date(self) -> str:
        return read_commit(self.fork.upstream.git, self.cutoff).commit_date

    def is_ahead(self, as_of: str | None) -> bool:
        """Whether an entry may tell of a time that the fork has not reached."""
        return as_of is not None and self._cutoff_date[: len(as_of)] <= as_of

    def is_yet_to_come(self, path: str, as_of: str | None) -> bool:
        """Whether a file that is absent belongs to a later time. One that the fork once had does not."""
        return self.is_ahead(as_of) and not self.fork.git.attempt("rev-list", "-1", "HEAD", "--", path).output

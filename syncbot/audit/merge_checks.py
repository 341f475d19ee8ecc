"""The faults that a merge brought in, so that a clean merge that is broken is not called clean."""

import dataclasses
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache, cached_property, partial

from syncbot.audit import affected_files, runner
from syncbot.audit.acceptance import Acceptance
from syncbot.audit.check import Check
from syncbot.audit.checks import CHECKS
from syncbot.audit.context import Context
from syncbot.audit.loading import ContextLoader, setup_digest
from syncbot.audit.python.index import is_worth_an_index
from syncbot.audit.reading_cache import ReadingCache
from syncbot.fork.repository import Fork
from syncbot.formats.finding import Finding, beyond
from syncbot.git.blob_store import BlobStore
from syncbot.git.runner import Git, TreeEntry
from syncbot.git.trees import tree_of
from syncbot.ledgers.divergences import Divergences
from syncbot.system.cache import Cache, digest
from syncbot.system.parallel import in_threads
from syncbot.text.python.summarize import summarize_module
from syncbot.text.source import SourceTree
from syncbot.translate.mirror import Mirror

FAST_CHECKS = tuple(check for check in CHECKS if check.fast)
_OPTION = re.compile(r"args\.\w+|--[\w-]+")
_Choice = Callable[[Context, frozenset[str]], frozenset[str]]
"""Given the paths that a merge touched, it says which to check."""


def merge_findings(fork: Fork, mirror: Mirror, before: str, merged: str, git: Git | None = None) -> list[Finding]:
    """The fast checks' findings in the merged tree that the fork did not have before.

    `mirror` is upstream's new side. `before` and `merged` are commits or trees in `git`, by default the fork's
    repository. A finding may be in a file that the merge did not touch, such as a caller of what it removed.
    Files with conflict markers are skipped, and taken to define anything. What the ledger accepts is left out.
    """
    store = BlobStore(git or fork.git)
    return MergeChecker(fork, mirror, store, before).findings(store.git.tree(merged))


class MergeChecker:
    """`merge_findings` for several trees that were merged from one, which share all that is read of them."""

    def __init__(self, fork: Fork, mirror: Mirror, store: BlobStore, before: str) -> None:
        self._fork, self._mirror, self._store, self._before = fork, mirror, store, before
        self._readings = ReadingCache(Cache("readings"))
        self._loader = ContextLoader(fork, mirror, self._readings)
        self._ledger = fork.ledgers.read(Divergences)
        self._last: SourceTree | None = None

    @cached_property
    def _earlier(self) -> SourceTree:
        """Upstream's other files and the setup are read meanwhile, since all three mostly wait for git."""
        entries = self._store.git.tree(self._before)
        known = {entry.oid for entry in entries.values()}
        others = [each.source for each in self._mirror.files.values() if each.source.oid not in known]
        store = BlobStore(self._store.git)
        upstream = self._loader.upstream_blobs
        in_threads(partial(store.load, entries.values()), partial(upstream.load, others), lambda: self._setup)
        return tree_of(store, entries)

    @cached_property
    def _setup(self) -> str:
        content = self._mirror.upstream.content_key(self._mirror.tree)
        return digest(setup_digest(self._fork, self._mirror), repr(self._ledger.findings), content)

    def reading_ahead(self, arriving: Mapping[str, TreeEntry]) -> AbstractContextManager[None]:
        """Has the other cores parse, while the files are merged, the versions that the checks will compare.

        `arriving` is upstream's side of the files that it changed.
        """
        earlier = self._earlier
        theirs = tree_of(self._store, arriving, like=earlier).written_in("python")
        modules = earlier.written_in("python")
        others = modules if is_worth_an_index(len(theirs), len(modules)) else ()
        files = [*others, *(file for file in modules if file.path in arriving), *theirs]
        return self._readings.ahead((file, [summarize_module]) for file in files)

    def prepare(self, tree: Mapping[str, TreeEntry]) -> None:
        """Parses on all cores what `findings` needs, so that processes which check such trees side by side need not."""
        files = self._files_of(tree)
        touched = affected_files.touched(self._earlier, files)
        with runner.without_cycle_collection():
            runner.prepare(dataclasses.replace(self._context(files, touched), only=touched), FAST_CHECKS)
        self._readings.save()

    def findings(self, tree: Mapping[str, TreeEntry]) -> list[Finding]:
        """All that the tree brings in."""
        return self._check(tree, "all", FAST_CHECKS, _affected)

    def found_again(self, tree: Mapping[str, TreeEntry], findings: Sequence[Finding]) -> list[Finding]:
        """What the checks that made these findings say of their files in another tree."""
        paths, checks = frozenset(each.path for each in findings), _checks_of(findings)
        label = ascii(("again", sorted(paths), [list(check.reports) for check in checks]))
        return self._check(tree, label, checks, lambda _context, _touched: paths)

    def findings_around(self, tree: Mapping[str, TreeEntry], paths: Collection[str], lines: str) -> list[Finding]:
        """In files where these lines were changed, and in those that use what either side has there otherwise."""

        def around(context: Context, _touched: frozenset[str]) -> frozenset[str]:
            upstreams = dataclasses.replace(context, earlier=context.mirror)
            only = frozenset(paths)
            return only.union(*(affected_files.users_of_lines(side, only, lines) for side in (context, upstreams)))

        return self._check(tree, ascii(("around", sorted(paths), lines)), FAST_CHECKS, around)

    def _files_of(self, tree: Mapping[str, TreeEntry]) -> SourceTree:
        self._last = tree_of(self._store, tree, like=self._last or self._earlier)
        return self._last

    def _context(self, files: SourceTree, mirrored: frozenset[str]) -> Context:
        return dataclasses.replace(self._loader.load(files, mirrored), earlier=self._earlier)

    def _check(
        self, tree: Mapping[str, TreeEntry], label: str, checks: Sequence[Check], choose: _Choice
    ) -> list[Finding]:
        """`label` tells one choice of checks and files from another in the cache."""
        earlier, files = self._earlier, self._files_of(tree)
        touched = affected_files.touched(earlier, files)

        def compute() -> list[Finding]:
            with runner.without_cycle_collection():
                context = self._context(files, touched)
                findings, new = _brought_in(dataclasses.replace(context, only=choose(context, touched)), checks)
                # The audit reads the whole mirror, any file of which can excuse a finding.
                if unread := _bearing_on(context, new) - touched:
                    context = self._context(files, touched | unread)
                    findings, new = _confirmed(context, findings, new, unread)
                return _still_open(context, self._ledger, findings, new)

        key = digest("merge", label, self._setup, earlier.digest, files.digest)
        findings = self._readings.get(key, compute, list[Finding])
        self._readings.save()
        return list(findings)


def _affected(context: Context, touched: frozenset[str]) -> frozenset[str]:
    runner.prepare(dataclasses.replace(context, only=touched), FAST_CHECKS)
    return touched | affected_files.dependents(context, touched)


def _brought_in(context: Context, checks: Sequence[Check]) -> tuple[list[Finding], list[Finding]]:
    """All findings in the files that the context covers, and the new ones among them."""
    earlier, files = context.earlier, context.fork
    findings = [each for each in runner.found(context, checks) if each.severity != "note"]
    if not findings:
        return [], []
    moved_away = frozenset(earlier.keys() - files.keys())
    only = moved_away | {finding.path for finding in findings}
    before = dataclasses.replace(context, fork=earlier, earlier=SourceTree({}), only=only)
    known = runner.found(before, _checks_of(findings))
    return findings, _without(findings, known, arrived=frozenset(files.keys() - earlier.keys()), moved_away=moved_away)


def _checks_of(findings: Sequence[Finding]) -> list[Check]:
    names = {finding.check for finding in findings}
    return [check for check in FAST_CHECKS if not names.isdisjoint(check.reports)]


def _place(finding: Finding) -> tuple[str, str, int | None, str]:
    return finding.check, finding.path, finding.line, finding.subject


def _bearing_on(context: Context, findings: list[Finding]) -> frozenset[str]:
    """The mirror's files that have a finding, or that use an option about which a finding only warns."""
    lineage, paths = context.lineage, {each.path for each in findings}
    if options := {each.subject for each in findings if each.severity == "warning" and _OPTION.fullmatch(each.subject)}:
        renamed = cache(lineage.names.in_identifier)
        for file in lineage.originals.written_in("python", "shell"):
            if any(word in options or renamed(word) in options for word in set(_OPTION.findall(file.text))):
                paths.add(lineage.fork_path(file.path))
    return frozenset(paths & context.mirror.keys())


def _confirmed(
    context: Context, findings: list[Finding], new: list[Finding], unread: frozenset[str]
) -> tuple[list[Finding], list[Finding]]:
    """Both lists, after the findings that the newly read files bear on have been looked for again."""
    doubted = [each for each in new if each.path in unread or _OPTION.fullmatch(each.subject)]
    places, paths = set(map(_place, doubted)), frozenset(each.path for each in doubted)
    again = runner.found(dataclasses.replace(context, only=paths), _checks_of(doubted))
    confirmed = [each for each in again if _place(each) in places and each.severity != "note"]
    findings, new = ([each for each in some if _place(each) not in places] + confirmed for some in (findings, new))
    return findings, new


def _still_open(context: Context, ledger: Divergences, findings: list[Finding], new: list[Finding]) -> list[Finding]:
    """An entry of the ledger covers only so many equal findings, so the old ones are counted against it too."""
    entries = {(entry.check, entry.path) for entry in ledger.findings} & {(each.check, each.path) for each in new}
    rivals = [each for each in findings if (each.check, each.path) in entries]
    checks = _checks_of(new)
    accepted = Acceptance(context, ledger).sift(runner.judged(context, checks, rivals))[1] if rivals else []
    return [each for each in runner.judged(context, checks, new) if each not in accepted]


def _without(
    findings: list[Finding], known: list[Finding], arrived: frozenset[str], moved_away: frozenset[str]
) -> list[Finding]:
    """A finding that went with its file to another path is not new."""

    def identity(finding: Finding) -> tuple[str, str, str]:
        return finding.check, "" if finding.path in arrived | moved_away else finding.path, finding.subject

    return beyond(findings, map(identity, findings), Counter(map(identity, known)))

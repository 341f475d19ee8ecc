"""The project as it was at earlier syncs.

A merge sees the fork before it, and so knows that a name which is gone was the project's own. The audit must know as
much, however many commits and syncs later, or the merge's errors would vanish unmended. Where a shallow clone or a
squash has lost the fork's earlier commit, the names that the history ledger lists stand in for it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from syncbot.audit.python.modules import is_program
from syncbot.errors import SyncbotError
from syncbot.fork.pending_merge import MergeRecords
from syncbot.fork.repository import HOME, Fork
from syncbot.formats.finding import Finding
from syncbot.git.runner import FILE, Git
from syncbot.git.trees import source_file, stand_in
from syncbot.ledgers.history import History, LostNames
from syncbot.text.python.summary import ModuleSummary, ParserOption
from syncbot.text.source import SourceTree
from syncbot.translate.mirror import Mirror


class Past(NamedTuple):
    """The commits that this clone has, newest first."""

    starts: list[str]
    """The fork's, before each sync."""
    ends: list[str]
    """Upstream's, at both ends of each sync."""
    lacking: list[tuple[str, LostNames]]
    """The fork's commits before a sync that this clone does not have, with what is known of them."""
    unread: list[tuple[str, str]]
    """The file and name of each value that a merge reported as no longer read."""


def lost_names(findings: Sequence[Finding]) -> LostNames | None:
    """The subjects of those findings that are only made of a name which is known to be the project's own."""

    def subjects(*checks: str) -> list[str]:
        return sorted({each.subject for each in findings if each.check in checks})

    errors = {each.subject for each in findings if each.severity == "error"}  # A warning is about an unknown name.
    lost = LostNames(
        options=subjects("undefined-option"),
        attributes=[name.removeprefix("args.") for name in subjects("undefined-args-attribute") if name in errors],
        methods=subjects("missing-method"),
        modules=[name for name in subjects("missing-module", "dead-dotted-path") if not name.startswith(".")],
    )
    for path, name in sorted({(each.path, each.subject) for each in findings if each.check == "unused-value"}):
        lost.unread.setdefault(path, []).append(name)
    return None if lost == LostNames() else lost


def find_past(fork: Fork, mirror: Mirror) -> Past:
    syncs = fork.ledgers.read(History).syncs
    starts = [sync.fork for sync in syncs]
    ends = [end for sync in syncs if sync.previous for end in (sync.previous, sync.picked or sync.cutoff)]
    known = [(sync.fork, sync.lost) for sync in syncs]
    if pending := MergeRecords(fork).pending():
        known.append((pending.start, lost_names(pending.report.findings)))
        starts.append(pending.start)
        ends += pending.report.old, pending.report.new
    found = _at_hand(fork.git, [start for start in starts if start])
    others = _at_hand(mirror.upstream, [end for end in ends if end != mirror.commit])
    lacking = [(start, lost) for start, lost in known if start and lost and start not in found]
    unread = [(path, name) for _, lost in known if lost for path, names in lost.unread.items() for name in names]
    return Past(found, others, lacking, unread)


def merged_from(fork: Fork, mirror: Mirror) -> list[str]:
    """Upstream's commit before the merge that leads to the mirror, be that planned, begun or recorded. One or none."""
    commits = _at_hand(mirror.upstream, [*reversed(find_past(fork, mirror).ends), fork.cutoff])
    return [commit for commit in commits if commit != mirror.commit][:1]


def _at_hand(git: Git, commits: list[str]) -> list[str]:
    return [commit for commit in dict.fromkeys(reversed(commits)) if git.resolve(commit)]


def past_files(past: Past, git: Git, files: SourceTree, of_upstream: list[SourceTree]) -> list[SourceTree]:
    """For each commit, the files that no later version has. Only programs have their content."""
    modules = (f"{name.replace('.', '/')}.py" for _, lost in past.lacking for name in lost.modules)
    stand_ins = SourceTree({path: source_file(path, FILE, stand_in(path)) for path in modules})
    return [*_of_the_fork(past.starts, git, files), *of_upstream, stand_ins]


def lacking_summaries(past: Past) -> list[tuple[str, ModuleSummary]]:
    """For each commit that is not at hand, words for it and a summary of what it is known to have defined."""
    summaries = []
    for commit, lost in past.lacking:
        options = [ParserOption((flag,), flag, 1) for flag in lost.options]
        summary = ModuleSummary(
            contributed_options=options, args_writes=set(lost.attributes), defined_names=set(lost.methods)
        )
        summaries.append((f"a file of the commit {commit[:9]}", summary))
    return summaries


def _of_the_fork(commits: list[str], git: Git, files: SourceTree) -> Iterator[SourceTree]:
    seen = {(path, file.digest) for path, file in files.items()}
    for commit in commits:
        tree = git.tree(commit).items()
        gone = {path: each for path, each in tree if (path, each.oid) not in seen and not path.startswith(f"{HOME}/")}
        seen.update((path, each.oid) for path, each in gone.items())
        blobs = git.blobs(each.oid for path, each in gone.items() if each.is_file and is_program(path))
        yield SourceTree(
            {path: source_file(path, mode, blobs.get(oid, stand_in(oid))) for path, (mode, oid) in gone.items()}
        )


def upstream_files(commits: list[str], mirror: Mirror) -> Iterator[SourceTree]:
    """For each commit, the mirror's files that no later version has."""
    seen = {(path, file.source) for path, file in mirror.files.items()}
    for commit in commits:
        try:
            then = mirror.at(commit)
        except SyncbotError:  # Today's rules need not fit an old layout.
            continue
        gone = {path: file for path, file in then.files.items() if (path, file.source) not in seen}
        seen.update((path, file.source) for path, file in gone.items())
        followed = (path for path, file in gone.items() if file.treatment in ("carried", "theirs"))
        contents = then.read([path for path in followed if is_program(path)])
        yield SourceTree(
            {
                path: source_file(path, file.source.mode, contents.get(path, stand_in(file.source.oid)))
                for path, file in gone.items()
            }
        )

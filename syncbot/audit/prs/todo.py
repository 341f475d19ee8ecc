"""The changes that an `own` or excluding rule kept out, by pull request, until each is ported or dismissed.

Nothing is stored but decisions. The list follows from upstream's history since the adoption, today's rules and the
work tree, and each file's part of it is cached.
"""

import json
from collections.abc import Collection, Sequence

import msgspec

from syncbot.audit.lineage import Lineage
from syncbot.audit.prs.changes import FileChange, by_file, file_changes
from syncbot.audit.prs.evidence import judge_changes
from syncbot.audit.prs.reach import left_out, taken_early
from syncbot.audit.prs.report import FileEvidence
from syncbot.audit.prs.versions import fork_only_files, is_held_by_a_rule
from syncbot.fork.state import ForkState
from syncbot.git.history import Commit, read_commits
from syncbot.ledgers.dispositions import Dispositions
from syncbot.ledgers.gaps import Gaps
from syncbot.ledgers.history import History
from syncbot.system.cache import Cache, digest


class HeldFile(msgspec.Struct):
    path: str
    upstream_path: str
    """Where upstream had it at that commit."""
    rule: str
    missing: list[str]
    """The first of the things that the fork lacks."""


class Todo(msgspec.Struct, kw_only=True):
    """A pull request of which a rule kept out something that the fork still lacks."""

    commit: str
    pr: int | None
    label: str
    title: str
    files: list[HeldFile]

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.files]

    @property
    def rules(self) -> list[str]:
        return list(dict.fromkeys(file.rule for file in self.files))


def open_todos(state: ForkState) -> list[Todo]:
    """Oldest first. What waits on an open gap is left off until that closes."""
    if not any(rule.sign_off() for rule in state.fork.rules.rules):
        return []
    commits, untaken = _history(state)
    paths = state.mirror.translator.paths
    paths.place_all(sorted({path for commit in commits for path in commit.paths}))
    changes = file_changes(commits, paths)
    due = [commit for commit in commits if commit.id not in untaken]
    lineage = Lineage(state.mirror.translator)
    concerned = [
        change
        for commit in due
        for change in changes[commit.id]
        if is_held_by_a_rule(change.last.file)
        or lineage.section_rules(change.last.file.path, change.file.upstream_path)
    ]
    held = _held_files(state, concerned, untaken)
    return [
        Todo(commit=commit.id, pr=commit.pr, label=commit.label, title=commit.title, files=files)
        for commit in due
        if (files := [held[change] for change in changes[commit.id] if change in held])
        and not _is_dismissed(state, commit)
    ]


def _history(state: ForkState) -> tuple[list[Commit], set[str]]:
    """The commits from the adoption to the last one that was taken, and those of them that were not."""
    git = state.fork.upstream.git
    cutoffs = (git.resolve(sync.cutoff) for sync in state.ledgers.read(History).syncs)
    start = next(filter(None, cutoffs), state.cutoff)
    early = taken_early(state)
    ahead = git.text("rev-list", "--first-parent", f"^{state.cutoff}", *early, "--").split() if early else []
    ends = git.text("merge-base", "--independent", *early.intersection(ahead)).split() if ahead else []
    cache = Cache("history")
    ranges = (f"{start}..{state.cutoff}", *(f"{state.cutoff}..{end}" for end in sorted(ends)))
    commits = {it.id: it for each in ranges for it in read_commits(git, each, follow_renames=True, cache=cache)}
    return list(commits.values()), (set(ahead) - early) | left_out(state)


def _is_dismissed(state: ForkState, commit: Commit) -> bool:
    decision = state.ledgers.read(Dispositions).of(commit)
    if decision and decision.disposition == "waiting-on-gap":
        gap = state.ledgers.read(Gaps).get(decision.gap or "")
        return gap is not None and gap.is_blocking
    return decision is not None


def _held_files(
    state: ForkState, changes: Sequence[FileChange], untaken: Collection[str]
) -> dict[FileChange, HeldFile]:
    if not changes:
        return {}
    shared = digest(state.fork.rules.digest, repr(state.ledgers.read(Gaps)))
    elsewhere = digest(*(f"{file.digest} {file.path}" for file in fork_only_files(state)))

    def key(thread: list[FileChange]) -> str:
        ours = next((state.files[name] for name in thread[0].names if name in state.files), None)
        events = (f"{it.commit.id} {it.commit.id in untaken} {it.file.upstream_path}" for it in thread[0].thread)
        return digest(shared, f"{ours.digest} {ours.is_executable} {ours.path}" if ours else elsewhere, *events)

    threads = {key(thread): thread for thread in by_file(changes)}
    cache = Cache("held-back")
    stored = cache.get(threads)
    stale = {name: thread for name, thread in threads.items() if name not in stored}
    judged = judge_changes(state, [each for thread in stale.values() for each in thread], untaken, untaken)
    fresh = {name: json.dumps([_held_file(judged[each]) for each in it]).encode() for name, it in stale.items()}
    # A blob that upstream's clone lacks may yet be fetched.
    blobs = {name: {it.file.source.oid for it in thread[0].thread} for name, thread in stale.items()}
    lacking = state.fork.upstream.git.missing(set().union(*blobs.values())) if stale else set()
    cache.put({name: value for name, value in fresh.items() if lacking.isdisjoint(blobs[name])})
    stored |= fresh
    return {
        change: HeldFile(*found)
        for name, thread in threads.items()
        for change, found in zip(thread, json.loads(stored[name]), strict=True)
        if found
    }


def _held_file(file: FileEvidence) -> tuple[str, str, str, list[str]] | None:
    return (file.path, file.upstream_path, file.kept_out_by, file.missing) if file.kept_out_by else None

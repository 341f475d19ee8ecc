"""Works out a whole merge without touching the work tree, the index or any ref."""

from collections.abc import Collection, Sequence
from contextlib import nullcontext
from dataclasses import dataclass

from msgspec.structs import replace

from syncbot.audit.merge_checks import MergeChecker
from syncbot.fork.merge_report import MergeReport, Notice, Ported
from syncbot.fork.pending_merge import SeriesItem
from syncbot.fork.repository import RULES, Fork
from syncbot.fork.taken import TakenCommits
from syncbot.git.blob_store import BlobStore
from syncbot.git.history import Commit
from syncbot.git.runner import Git, TreeEntry
from syncbot.git.upstream import Range
from syncbot.ledgers.history import History
from syncbot.merge import large_files
from syncbot.merge.conflict_results import ConflictReporter
from syncbot.merge.cutoff import next_cutoff
from syncbot.merge.ends import Ends, ends_of_a_merge, ends_of_a_pick
from syncbot.merge.explanations import Explainer
from syncbot.merge.file_results import FileReporter
from syncbot.merge.lacking import decision_notices, explain_lacking, stray_decisions
from syncbot.merge.landed_picks import settled_picks
from syncbot.merge.lifted_rules import LiftedRules
from syncbot.merge.picks import PickReviewer
from syncbot.merge.resolvers import switched_on
from syncbot.merge.runtime_update import add_runtime_update
from syncbot.merge.settlements import by_resolvers
from syncbot.merge.settling import Settler, merge_sides
from syncbot.merge.sides import SideBuilder, TreeEntries
from syncbot.merge.tangles import mark_tangles
from syncbot.rules.ruleset import RuleSet
from syncbot.system.progress import step
from syncbot.text.conflict_blocks import Labels
from syncbot.translate.mirror import Mirror

SKIPPED = "They were switched off with --no-checks."


@dataclass
class Plan:
    start: str
    """The fork's commit."""
    before: TreeEntries
    after: TreeEntries
    """The merged tree, with markers where there are conflicts."""
    stages: dict[str, dict[int, TreeEntry]]
    sources: dict[str, tuple[str, str]]
    """For each conflict, upstream's untranslated blobs at the two ends of the range."""
    labels: Labels
    report: MergeReport
    mirrors: tuple[Mirror, Mirror]
    lfs_objects: set[str]
    """The LFS content that upstream's changes point to."""
    landed: list[str]
    """The earlier picks that the range brings."""


def plan_merge(
    fork: Fork, git: Git, span: Range, without: Collection[str] = (), revision: str = "HEAD", *, checks: bool = True
) -> Plan:
    """Merge a range into a commit of the fork, going on from the last sync in its history."""
    cutoff = next_cutoff(fork, span)
    is_whole = cutoff.commit == span.new
    earlier = fork.rules_of_last_sync()
    # Commits that are picked out of turn leave a change of the rules to the next whole sync.
    taken, commits = TakenCommits(fork), fork.upstream.commits(*span)
    strays = list(stray_decisions(fork, taken, span))
    has_new_rules = is_whole and fork.rules.followed_since(earlier).digest != fork.rules.digest
    ends = ends_of_a_merge(fork, taken, span, commits, has_new_rules=has_new_rules)
    plan = _plan(fork, git, revision, ends, commits, earlier if is_whole else fork.rules, without, checks=checks)
    report = plan.report
    report.cutoff = cutoff.commit
    report.notices += [*cutoff.notices, *strays]
    mirrors = (plan.mirrors[0].at(span.old), plan.mirrors[0].at(span.new)) if ends.has_picks_ahead else plan.mirrors
    reviewer = PickReviewer(fork, BlobStore(git), mirrors, plan.before, plan.after)
    report.notices += reviewer.notices(report, settled_picks(fork, taken, ends.landed, ends.in_base))
    if ends.lacking_paths:
        lacking = {each.commit for each in ends.left_out} - {*ends.landed}
        needs = taken.dependencies(taken.history(span.new), lacking)
        explain_lacking(report, [each for each in commits if each.id not in lacking], needs, plan.mirrors[1])
        report.notices += decision_notices(taken, report, ends.landed)
    if is_whole and earlier and earlier.digest != fork.rules.digest:
        LiftedRules(fork, earlier, plan.mirrors[1]).add_to(report, plan.after)
    if earlier is None and fork.ledgers.read(History).syncs[-1].rules:
        reason = "This clone lacks the rules of the last sync, so the fork's edits won over any change of the rules."
        report.notices.append(Notice(action="note", path=RULES, reason=reason))
    return plan


def plan_pick(
    fork: Fork,
    git: Git,
    item: SeriesItem,
    without: Collection[str] = (),
    revision: str = "HEAD",
    also_taken: Sequence[SeriesItem] = (),
) -> Plan:
    """Bring one pull request and nothing else: no change of the rules, and no new runtime."""
    taken, span = TakenCommits(fork), Range(item.old, item.new)
    commits = fork.upstream.commits(*span)
    plan = _plan(fork, git, revision, ends_of_a_pick(fork, taken, span, item.pr), commits, fork.rules, without)
    needed, needs = taken.needs(span, [each.new for each in also_taken])
    explain_lacking(plan.report, commits, needs, plan.mirrors[1])
    plan.report.cutoff = taken.cutoff
    title, label = commits[0].title, item.label or commits[0].label
    labels = [commit.label for commit in needed]
    plan.report.ported = [Ported(label=label, title=title, upstream_commit=item.new, commit=None, needs=labels)]
    return plan


def plan_at(
    fork: Fork, git: Git, revision: str, span: Range, earlier: RuleSet | None = None, without: Collection[str] = ()
) -> Plan:
    """Merge a range into any commit of the fork, under the rules in its work tree. New objects go to `git`.

    `earlier` is the rules that the commit was last synced with; None for a fork that was only adopted.
    `without` names resolvers to switch off.
    """
    return _plan(fork, git, revision, Ends(fork.upstream.git, span), fork.upstream.commits(*span), earlier, without)


def _plan(
    fork: Fork,
    git: Git,
    revision: str,
    ends: Ends,
    commits: list[Commit],
    earlier: RuleSet | None,
    without: Collection[str],
    *,
    checks: bool = True,
) -> Plan:
    resolvers = switched_on([*fork.config.merge.without, *without])
    upstream, store, span = fork.upstream, BlobStore(git), ends.span
    start = git.text("rev-parse", f"{revision}^{{commit}}")
    before = git.tree(start)
    name = fork.config.upstream.name
    labels = Labels(f"{fork.config.name} (ours)", f"{name} {span.old[:9]} (base)", f"{name} {span.new[:9]} (theirs)")
    report = MergeReport(state="dry-run", old=span.old, new=span.new, cutoff=span.new, left_out=ends.left_out)
    report.upstream_commits = [commit.label for commit in commits]

    old, new = ends.mirrors(fork.rules)
    rules = fork.rules.followed_since(earlier)
    was = None if rules.digest == fork.rules.digest else ends.base_mirror(rules)
    adopted, hand_ported = earlier is None, fork.ledgers.read(History).syncs[0].fork is not None
    sides = SideBuilder(store, before, was, old, new, adopted, hand_ported).build()
    runtime_notices = [] if ends.is_pick else add_runtime_update(store, sides, new)
    with step("Merging"):
        settler = Settler(fork, store, sides, (old, new), _outside(commits, ends.lacking_paths), labels, resolvers)
        checker = MergeChecker(fork, new, store, start) if checks else None
        arriving = {path: sides.theirs[path] for path in sides.changed if path in sides.theirs}
        with checker.reading_ahead(arriving) if checker else nullcontext():
            merged = settler.merge()
            reporter = FileReporter(store, before, sides, merged, old, new)
        brought = [each for each in commits if all(each.id != other.commit for other in ends.left_out)]
        conflicts = ConflictReporter(Explainer(fork, store, sides, (old, new), commits, start), store, checker)
        if checker:
            with conflicts.begun(reporter.files(brought, settler.resolutions), merged):
                report.findings = settler.check(merged, checker)
        else:
            report.unchecked = SKIPPED
        if ends.tangled:
            untangled = ends.adjusted(old.at(span.new, ends.untangled))
            others = SideBuilder(store, before, was, old, untangled, adopted, hand_ported).build()
            mark_tangles(fork, store, ends, new, sides, (merged, merge_sides(store, others, labels)), labels)
        report.files = reporter.files(brought, settler.resolutions)
        report.settled, report.dropped = by_resolvers(report.files), settler.dropped()
        report.notices = [*dict.fromkeys(reporter.notices(report.files)), *settler.notices, *runtime_notices]
        conflicts.finish(report, merged)
    pointers = large_files.arriving_pointers(store, before, merged)
    report.notices += large_files.dangling(upstream.git, store, merged.tree, pointers)
    store.flush()
    stages = {path: conflict.stages for path, conflict in merged.unmerged.items()}
    sources = {path: settler.sources(path) for path in stages}
    return Plan(
        start, before, merged.tree, stages, sources, labels, report, (old, new), set(pointers.values()), ends.landed
    )


def _outside(commits: list[Commit], paths: set[str]) -> list[Commit]:
    """A file that lacks a change looks like an earlier version of upstream's, which a resolver would update."""
    if not paths:
        return commits
    return [replace(each, files=tuple(file for file in each.files if file.path not in paths)) for each in commits]

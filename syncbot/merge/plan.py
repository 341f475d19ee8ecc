"""Works out a whole merge without touching the work tree, the index or any ref."""

from collections.abc import Collection
from dataclasses import dataclass

from syncbot.fork.merge_report import MergeReport, Notice
from syncbot.fork.repository import RULES, Fork
from syncbot.git.blob_store import BlobStore
from syncbot.git.runner import Git, TreeEntry
from syncbot.git.upstream import Range
from syncbot.ledgers.history import History
from syncbot.merge import large_files
from syncbot.merge.cutoff import next_cutoff
from syncbot.merge.explanations import Explainer
from syncbot.merge.file_results import FileReporter
from syncbot.merge.lifted_rules import LiftedRules
from syncbot.merge.picks import PickReviewer
from syncbot.merge.resolvers import switched_on
from syncbot.merge.runtime_update import add_runtime_update
from syncbot.merge.settling import Settler
from syncbot.merge.sides import SideBuilder, TreeEntries
from syncbot.rules.ruleset import RuleSet
from syncbot.system.progress import step
from syncbot.text.conflict_blocks import Labels
from syncbot.translate.mirror import Mirror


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


def plan_merge(fork: Fork, git: Git, span: Range, without: Collection[str] = ()) -> Plan:
    """Merge a range into the fork's HEAD, going on from the last sync in its history."""
    cutoff = next_cutoff(fork, span)
    is_whole = cutoff.commit == span.new
    recorded = fork.ledgers.read(History).syncs[-1].rules
    is_at_hand = recorded is not None and fork.git.resolve(recorded, "tree") is not None
    earlier = RuleSet.from_tree(fork.git, recorded, f"{RULES} at the last sync") if recorded and is_at_hand else None
    # Commits that are picked out of turn leave a change of the rules to the next whole sync.
    plan = plan_at(fork, git, "HEAD", span, earlier if is_whole else fork.rules, without)
    report = plan.report
    report.cutoff = cutoff.commit
    report.notices += cutoff.notices
    report.notices += PickReviewer(fork, BlobStore(git), plan.mirrors, plan.before, plan.after).notices(report)
    if is_whole and earlier and earlier.digest != fork.rules.digest:
        LiftedRules(fork, earlier, plan.mirrors[1]).add_to(report, plan.after)
    if recorded and not is_at_hand:
        reason = "This clone lacks the rules of the last sync, so the fork's edits won over any change of the rules."
        report.notices.append(Notice(action="note", path=RULES, reason=reason))
    return plan


def plan_at(
    fork: Fork, git: Git, revision: str, span: Range, earlier: RuleSet | None = None, without: Collection[str] = ()
) -> Plan:
    """Merge a range into any commit of the fork, under the rules in its work tree. New objects go to `git`.

    `earlier` is the rules that the commit was last synced with; None for a fork that was only adopted.
    `without` names resolvers to switch off.
    """
    resolvers = switched_on([*fork.config.merge.without, *without])
    upstream, store = fork.upstream, BlobStore(git)
    start = git.text("rev-parse", f"{revision}^{{commit}}")
    before = git.tree(start)
    name = fork.config.upstream.name
    labels = Labels(f"{fork.config.name} (ours)", f"{name} {span.old[:9]} (base)", f"{name} {span.new[:9]} (theirs)")
    commits = upstream.commits(*span)
    report = MergeReport(state="dry-run", old=span.old, new=span.new, cutoff=span.new)
    report.upstream_commits = [commit.label for commit in commits]

    old = Mirror(upstream.git, span.old, fork.rules)
    new = old.at(span.new)
    rules = fork.rules.followed_since(earlier)
    was = None if rules.digest == fork.rules.digest else Mirror(upstream.git, span.old, rules)
    sides = SideBuilder(store, before, was, old, new, adopted=earlier is None).build()
    runtime_notices = add_runtime_update(store, sides, new)
    with step("Merging"):
        settler = Settler(fork, store, sides, (old, new), commits, labels, resolvers)
        merged, report.findings = settler.merge(start)
        reporter = FileReporter(store, before, sides, merged, old, new)
        report.files = reporter.files(commits, settler.resolutions)
        report.dropped = settler.dropped()
        report.notices = [*dict.fromkeys(reporter.notices(report.files)), *settler.notices, *runtime_notices]
        Explainer(fork, store, sides, (old, new), commits, start).explain(report.having("conflict"), merged)
    pointers = large_files.arriving_pointers(store, before, merged)
    report.notices += large_files.dangling(upstream.git, store, merged.tree, pointers)
    store.flush()
    stages = {path: conflict.stages for path, conflict in merged.unmerged.items()}
    sources = {path: settler.sources(path) for path in stages}
    return Plan(start, before, merged.tree, stages, sources, labels, report, (old, new), set(pointers.values()))

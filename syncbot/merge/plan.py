"""Works out a whole merge without touching the work tree, the index or any ref."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from syncbot.fork.merge_report import MergeReport, Notice
from syncbot.fork.repository import RULES, Fork
from syncbot.git.blob_store import BlobStore
from syncbot.git.runner import Git, TreeEntry
from syncbot.git.upstream import Range
from syncbot.ledgers.history import History
from syncbot.merge.explanations import Explainer
from syncbot.merge.file_results import FileReporter
from syncbot.merge.resolvers import switched_on
from syncbot.merge.runtime_update import add_runtime_update
from syncbot.merge.settling import Settler
from syncbot.merge.sides import SideBuilder, TreeEntries
from syncbot.rules.ruleset import RuleSet
from syncbot.system.progress import step
from syncbot.text.conflict_blocks import Labels
from syncbot.translate.mirror import Mirror
from syncbot.translate.paths import Paths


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


def plan_merge(fork: Fork, git: Git, span: Range, without: Collection[str] = ()) -> Plan:
    """Merge a range into the fork's HEAD, going on from the last sync in its history."""
    cutoff = _next_cutoff(fork, span)
    recorded = fork.ledgers.read(History).syncs[-1].rules
    is_at_hand = recorded is not None and fork.git.resolve(recorded, "tree") is not None
    earlier = RuleSet.from_tree(fork.git, recorded, f"{RULES} at the last sync") if recorded and is_at_hand else None
    # Commits that are picked out of turn leave a change of the rules to the next whole sync.
    plan = plan_at(fork, git, "HEAD", span, earlier if cutoff == span.new else fork.rules, without)
    plan.report.cutoff = cutoff
    plan.report.notices += _changed_since_picked(fork, span)
    if recorded and not is_at_hand:
        reason = "This clone lacks the rules of the last sync, so the fork's edits won over any change of the rules."
        plan.report.notices.append(Notice(action="note", path=RULES, reason=reason))
    return plan


def _next_cutoff(fork: Fork, span: Range) -> str:
    """The cutoff moves only if the range leaves no commit out, and never backwards."""
    git = fork.upstream.git
    cutoff = git.resolve(fork.cutoff)
    if cutoff is None or cutoff == span.old:
        return span.new
    if git.is_ancestor(cutoff, span.new):
        return span.new if git.is_ancestor(span.old, cutoff) else cutoff
    was_rebased = not git.is_ancestor(span.new, cutoff) and not git.is_ancestor(cutoff, fork.upstream.tip())
    return span.new if was_rebased else cutoff


def _changed_since_picked(fork: Fork, span: Range) -> Iterator[Notice]:
    """A change that upstream made and took back inside the range is in neither mirror, so a pick of it would stay."""
    upstream = fork.upstream
    reason = "Upstream changed it again after a commit that was picked. What it took back of that is still in the fork."
    for sync in fork.ledgers.read(History).syncs:
        end = sync.picked
        if end is None or not upstream.git.is_ancestor(end, span.new) or upstream.git.is_ancestor(end, span.old):
            continue
        ranges = (upstream.commits(sync.previous, end), upstream.commits(end, span.new))
        picked, later = ({path for commit in commits for path in commit.paths} for commits in ranges)
        for placement in map(Paths(fork.rules).place, sorted(picked & later)):
            if placement.treatment == "carried":
                yield Notice(action="review", path=placement.path, reason=reason)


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
    rules = earlier or fork.rules.names_only()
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
    store.flush()
    stages = {path: conflict.stages for path, conflict in merged.unmerged.items()}
    sources = {path: settler.sources(path) for path in stages}
    return Plan(start, before, merged.tree, stages, sources, labels, report)

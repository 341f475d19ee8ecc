"""Works out a whole merge without touching the work tree, the index or any ref."""

from collections.abc import Collection
from dataclasses import dataclass

from syncbot.fork import RULES, Fork
from syncbot.git import Entry, Git, encode
from syncbot.merge import blocks
from syncbot.merge.accounts import Accounts
from syncbot.merge.blocks import Labels
from syncbot.merge.ort import Merged, Unmerged, merge_trees
from syncbot.merge.report import Conflict, MergeReport, Notice
from syncbot.merge.sides import SideBuilder, Tree
from syncbot.merge.store import Store
from syncbot.mirror import Mirror
from syncbot.progress import step
from syncbot.rules.ruleset import RuleSet
from syncbot.upstream import Range


@dataclass
class Plan:
    start: str
    """The fork's commit."""
    before: Tree
    after: Tree
    """The merged tree, with markers where there are conflicts."""
    stages: dict[str, dict[int, Entry]]
    labels: Labels
    report: MergeReport


def _next_cutoff(fork: Fork, span: Range) -> str:
    """The cutoff moves only if the range leaves no commit out, and never backwards."""
    git = fork.upstream.git
    cutoff = git.resolve(fork.cutoff)
    if cutoff is None or cutoff == span.old:
        return span.new
    leaves_a_hole = git.is_ancestor(cutoff, span.old)
    return cutoff if leaves_a_hole or git.is_ancestor(span.new, cutoff) else span.new


def _earlier_rules(fork: Fork) -> tuple[RuleSet, bool]:
    """The rules of the last sync, and whether they are only assumed."""
    recorded = fork.history.syncs[-1].rules
    if recorded and fork.git.resolve(recorded, "tree"):
        return RuleSet.from_tree(fork.git, recorded, f"{RULES} at the last sync"), False
    return fork.rules.names_only(), True


def plan_merge(fork: Fork, git: Git, span: Range, without: Collection[str] = ()) -> Plan:
    """Merge a range into the fork's HEAD. New objects go to `git`; `without` names resolvers to leave out."""
    upstream, store = fork.upstream, Store(git)
    start = git.text("rev-parse", "HEAD")
    before = git.tree(start)
    name = fork.config.upstream.name
    labels = Labels(f"{fork.config.name} (ours)", f"{name} {span.old[:9]} (base)", f"{name} {span.new[:9]} (theirs)")
    commits = upstream.commits(*span)
    report = MergeReport(state="dry-run", old=span.old, new=span.new, cutoff=_next_cutoff(fork, span))
    report.upstream_commits = [commit.label for commit in commits]

    old = Mirror(upstream.git, span.old, fork.rules)
    new = old.at(span.new)
    rules, adopted = _earlier_rules(fork)
    has_new_rules = rules.digest != fork.rules.digest and report.cutoff == span.new
    earlier = Mirror(upstream.git, span.old, rules) if has_new_rules else None
    sides = SideBuilder(store, before, earlier, old, new, adopted).build()
    with step("Merging"):
        merged = merge_trees(store, sides, labels)
        _write_markers(store, merged, labels)
        accounts = Accounts(store, before, sides, merged, old, new)
        report.files = accounts.files(commits, {})
        report.notices = list(dict.fromkeys(accounts.notices(report.files)))
        for file in report.having("conflict"):
            file.conflicts = _conflicts(merged.unmerged[file.path])
    if adopted and fork.history.syncs[-1].rules:
        reason = "This clone lacks the rules of the last sync, so the fork's edits won over any change of the rules."
        report.notices.append(Notice(action="note", path=RULES, reason=reason))
    store.flush()
    stages = {path: conflict.stages for path, conflict in merged.unmerged.items()}
    return Plan(start, before, merged.tree, stages, labels, report)


def _conflicts(conflict: Unmerged) -> list[Conflict]:
    found = [Conflict(kind=kind, message=message) for kind, message in conflict.messages.items()]
    starts = blocks.starting_lines(conflict.segments)
    return found + [
        Conflict(kind="content", line=line) for line, s in zip(starts, conflict.segments) if not isinstance(s, str)
    ]


def _write_markers(store: Store, merged: Merged, labels: Labels) -> None:
    for path, conflict in merged.unmerged.items():
        if conflict.blocks:
            merged.tree[path] = store.add(merged.tree[path].mode, encode(blocks.render(conflict.segments, labels)))

"""The faults that a merge brought in, so that a clean merge that is broken is not called clean."""

import dataclasses
from collections import Counter

from syncbot.audit import reach, runner
from syncbot.audit.checks import CHECKS
from syncbot.audit.finding import Finding
from syncbot.audit.loading import load_context
from syncbot.audit.python.extract import module_facts
from syncbot.audit.source import Tree
from syncbot.audit.trees import stored_tree, work_tree
from syncbot.fork import Fork
from syncbot.git import Git
from syncbot.mirror import Mirror

FAST_CHECKS = tuple(check for check in CHECKS if check.fast)


def merge_findings(
    fork: Fork, mirror: Mirror, before: str, merged: str | None = None, git: Git | None = None
) -> list[Finding]:
    """The fast checks' findings in the merged tree that the fork did not have before.

    `mirror` is upstream's new side. `before` and `merged` are commits or trees in `git`, by default the fork's
    repository; without `merged`, the work tree is read. A finding may be in a file that the merge did not touch,
    such as a caller of what it removed. Files with conflict markers are skipped, and taken to define anything.
    """
    git = git or fork.git
    earlier = stored_tree(git, before)
    files = stored_tree(git, merged, like=earlier) if merged else work_tree(git)
    touched = reach.touched(earlier, files)
    context = dataclasses.replace(load_context(fork, files, mirror, touched), earlier=earlier)
    versions = (tree[path] for tree in (earlier, files) for path in touched if path in tree)
    context.store.prepare((file, [module_facts]) for file in versions if file.language == "python")
    context = dataclasses.replace(context, only=touched | reach.dependents(context, touched))
    findings = [each for each in runner.run(context, FAST_CHECKS) if each.severity != "note"]
    if not findings:
        return []
    moved_away = frozenset(earlier.keys() - files.keys())
    only = moved_away | {finding.path for finding in findings}
    known = runner.run(dataclasses.replace(context, fork=earlier, earlier=Tree({}), only=only), FAST_CHECKS)
    return _without(findings, known, arrived=frozenset(files.keys() - earlier.keys()), moved_away=moved_away)


def _without(
    findings: list[Finding], known: list[Finding], arrived: frozenset[str], moved_away: frozenset[str]
) -> list[Finding]:
    """A finding that went with its file to another path is not new."""

    def identity(finding: Finding) -> tuple[str, str, str]:
        return finding.check, "" if finding.path in arrived | moved_away else finding.path, finding.subject

    allowance = Counter(map(identity, known))
    new = []
    for finding in findings:
        allowance[identity(finding)] -= 1
        if allowance[identity(finding)] < 0:
            new.append(finding)
    return new

"""Follows a commit that is left out through upstream's later ones, to see how much of it upstream still has.

What upstream reverted is no longer left out. If it comes back, it is the work of the commit that brings it.
"""

from collections.abc import Iterable

from syncbot.fork.taken import TakenCommits
from syncbot.git.history import Commit
from syncbot.git.upstream import Range


def surviving(taken: TakenCommits, commit: Commit, later: Iterable[Commit]) -> str:
    """The commit's tree without what `later` took back. It stops at one that builds on it, or is left out too."""
    assert commit.parent is not None
    composer, tree, paths = taken.composer, commit.id, set(commit.paths)
    lacking = {each.id for each in taken.left_out}
    for each in later:
        if paths.isdisjoint(each.paths):
            continue
        if each.id in lacking or (taken.ban(each) and each.id in taken.past_the_cutoff([each.id])):
            break
        paths.update(diff.path for diff in each.files if diff.old_path in paths)
        without = composer.apply(Range(tree, commit.parent), each.id)
        left = composer.apply(Range(without.tree, each.id), commit.parent)
        if without.clashes or left.clashes:
            break
        tree = left.tree
    return tree

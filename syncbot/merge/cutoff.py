"""Decides where the cutoff stands after a range is merged. It never passes a commit that the fork has not taken in."""

from typing import NamedTuple

from syncbot.fork.merge_report import Notice
from syncbot.fork.repository import Fork
from syncbot.git.runner import Git
from syncbot.git.upstream import Range
from syncbot.ledgers.history import History


class NextCutoff(NamedTuple):
    commit: str
    advice: str | None = None
    """How to move it, where it stays and no plain `merge` can go on from it."""

    @property
    def notices(self) -> list[Notice]:
        return [Notice(action="note", path=History.FILE, reason=self.advice)] if self.advice else []


def next_cutoff(fork: Fork, span: Range) -> NextCutoff:
    git = fork.upstream.git
    cutoff = git.resolve(fork.cutoff)
    if cutoff == span.old:
        return NextCutoff(span.new)
    if cutoff is None:
        advice = (
            f"The cutoff stays, since upstream no longer has it. If the fork has all of {span.old[:9]}, "
            f"set the last `cutoff` here to {span.new} once this merge is finished."
        )
        return NextCutoff(span.new) if _fork_has_mirror(fork, span.old) else NextCutoff(fork.cutoff, advice)
    if git.is_ancestor(cutoff, span.new):
        return NextCutoff(span.new if git.is_ancestor(span.old, cutoff) else cutoff)
    tip = fork.upstream.tip()
    if git.is_ancestor(span.new, cutoff) or git.is_ancestor(cutoff, tip):
        return NextCutoff(cutoff)
    # The cutoff was rebased away, or is on another branch than the one that is followed.
    if git.is_ancestor(span.new, tip) if git.is_ancestor(span.old, cutoff) else _is_rewritten(git, cutoff, span.old):
        return NextCutoff(span.new)
    advice = f"The cutoff is not on this branch, and stays. `syncbot merge {cutoff[:9]}..{tip[:9]}` takes what is left."
    return NextCutoff(cutoff, advice)


def _is_rewritten(git: Git, cutoff: str, commit: str) -> bool:
    """Whether a commit has nothing that the cutoff lacks: it has the same files, or only copies of its commits."""
    if git.resolve(cutoff, "tree") == git.resolve(commit, "tree"):
        return True
    others = git.attempt("rev-list", "--max-count=1", "--cherry-pick", "--right-only", f"{cutoff}...{commit}")
    return others.status == 0 and not others.output


def _fork_has_mirror(fork: Fork, commit: str) -> bool:
    mirror, tree = fork.mirror(commit), fork.git.tree("HEAD")
    contents = mirror.read(path for path, file in mirror.files.items() if file.treatment == "carried")
    return all(path in tree and tree[path].oid == fork.git.blob_id(data) for path, data in contents.items())

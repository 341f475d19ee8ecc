"""Says what keeps a merge from being finished."""

from collections.abc import Collection, Iterator

from syncbot.fork import Fork
from syncbot.git import decode
from syncbot.merge import checkout
from syncbot.merge.ort import OURS
from syncbot.merge.pending import Pending
from syncbot.translate.language import is_well_formed, language_of


def has_markers(pending: Pending, path: str) -> bool:
    """Whether the merge left only conflicts with markers at a path, which an edit settles."""
    conflicts = [conflict for file in pending.report.files if file.path == path for conflict in file.conflicts]
    return bool(conflicts) and all(conflict.line is not None for conflict in conflicts)


def work_tree_text(fork: Fork, path: str) -> str | None:
    file = fork.root / path
    return decode(file.read_bytes()) if file.is_file() and not file.is_symlink() else None


def _blocked(fork: Fork, pending: Pending, was_staged_here: bool, kept: Collection[str]) -> Iterator[tuple[str, str]]:
    unmerged = checkout.unmerged(fork.git)
    unstaged = set(fork.git.records("diff", "--name-only", "-z", "--no-renames", "--ignore-submodules"))
    for path in sorted({*pending.paths, *pending.stages, *unmerged}):
        text = work_tree_text(fork, path) or ""
        was_in_the_index = was_staged_here and bool(pending.stages.get(path))
        if line := pending.labels.first_marker(text):
            yield path, f"{path}:{line} still has conflict markers: resolve them"
        elif has_markers(pending, path):
            if _is_broken(fork, pending, path, text):
                yield path, f"{path} does not parse after its conflicts were resolved: mend it"
        elif path in kept:
            continue
        elif path in unmerged:
            yield path, f"{path} is still in conflict: keep it with `git add`, or remove it with `git rm`"
        elif path in pending.stages and not was_in_the_index and _is_untouched(fork, pending, path):
            yield path, f"{path} has a conflict without markers: change it, or accept it with --keep {path}"
        elif path in unstaged:
            yield path, f"{path} has changes that are not staged: `git add` them, or undo them"


def blockers(fork: Fork, pending: Pending, was_staged_here: bool, kept: Collection[str] = ()) -> list[str]:
    """What a person has still to do. `kept` is the paths that they accept as they are."""
    return [message for _, message in _blocked(fork, pending, was_staged_here, kept)]


def settled(fork: Fork, pending: Pending, was_staged_here: bool) -> set[str]:
    """The conflicted paths that a person has resolved."""
    return pending.stages.keys() - {path for path, _ in _blocked(fork, pending, was_staged_here, ())}


def _is_broken(fork: Fork, pending: Pending, path: str, text: str) -> bool:
    language = language_of(path, text)
    if is_well_formed(language, text):
        return False
    ours = pending.stages[path].get(OURS)
    before = fork.git.blobs([ours.oid]).get(ours.oid, b"") if ours else b""
    return is_well_formed(language, decode(before))


def _is_untouched(fork: Fork, pending: Pending, path: str) -> bool:
    """Whether the index still has, at this path, what the first commit of the merge has."""
    commits = (
        fork.git.text("rev-list", "--first-parent", f"{pending.start}..HEAD").split()
        if fork.git.resolve(pending.start)
        else []
    )
    return not commits or fork.git.attempt("diff", "--cached", "--quiet", commits[-1], "--", path).status == 0

"""Says whether a run and the checkout are about the same code. The record of runs itself is no part of that code."""

from collections.abc import Sequence
from tempfile import TemporaryDirectory

from syncbot.fork.repository import HOME
from syncbot.git.index import is_on_disk, read_index
from syncbot.git.runner import SUBMODULE, Git, nul_joined
from syncbot.ledgers.runs import Run, Runs


def runs_on_head(git: Git, runs: Sequence[Run]) -> list[Run]:
    """Those that ran on HEAD, or on a commit after which only runs were committed."""
    commits = _same_code_as_head(git) if runs else []
    return [run for run in runs if any(commit.startswith(run.commit) for commit in commits)]


def _same_code_as_head(git: Git) -> list[str]:
    commits, commit = [], git.resolve("HEAD")
    while commit:
        commits.append(commit)
        parent = git.resolve(f"{commit}^")
        commit = parent if parent and _differing(git, parent, commit) == [Runs.FILE] else None
    return commits


def _differing(git: Git, *sides: str) -> list[str]:
    options = ("--name-only", "-z", "--no-renames", "--ignore-submodules=untracked")
    return git.attempt("diff", *options, *sides, "--").records()


def edited(git: Git) -> list[str]:
    """The tracked paths at which the work tree is not HEAD."""
    return sorted({*_differing(git, "HEAD"), *_hidden_edits(git)} - {Runs.FILE})


def _hidden_edits(git: Git) -> list[str]:
    """git does not look at a file that is marked `assume-unchanged` or `skip-worktree`."""
    marked = {path: each for path, each in read_index(git).items() if each.is_hidden and each.entry.mode != SUBMODULE}
    present = {path: each.entry for path, each in marked.items() if is_on_disk(git.directory, path)}
    deleted = [path for path, each in marked.items() if path not in present and not each.is_skipped]
    if not present:
        return deleted
    with TemporaryDirectory() as folder:  # In an index without the marks, git compares modes and links too.
        unmarked = git.with_environment(GIT_INDEX_FILE=f"{folder}/index").with_options("-c", "core.ignoreStat=false")
        entries = (f"{mode} {oid}\t{path}" for path, (mode, oid) in present.items())
        unmarked.run("update-index", "-z", "--index-info", stdin=nul_joined(entries))
        unmarked.attempt("update-index", "-q", "--refresh")
        return [*deleted, *unmarked.records("diff-files", "--name-only", "-z")]


def untracked(git: Git) -> list[str]:
    """The files that no commit has and the checks read: those that git does not ignore, and any rules or ledgers."""
    others = ("ls-files", "-z", "--others")
    own = (path for path in git.records(*others, "--", HOME) if path.endswith((".yaml", ".yml")))
    return sorted({*git.records(*others, "--exclude-standard"), *own} - {Runs.FILE})

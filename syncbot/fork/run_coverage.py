"""Says whether a run and the checkout are about the same code. The record of runs itself is no part of that code."""

from collections.abc import Sequence

from syncbot.fork.repository import HOME
from syncbot.git.runner import Git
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
    hidden = []
    for record in git.records("ls-files", "-z", "-v", "--stage"):
        details, path = record.split("\t", 1)
        tag, mode, oid, _ = details.split()
        if (tag.islower() or tag == "S") and mode.startswith("100"):
            is_there = (git.directory / path).is_file()
            if git.text("hash-object", "--", path) != oid if is_there else tag == "h":
                hidden.append(path)
    return hidden


def untracked(git: Git) -> list[str]:
    """The files that no commit has and the checks read: those that git does not ignore, and any rules or ledgers."""
    others = ("ls-files", "-z", "--others")
    own = (path for path in git.records(*others, "--", HOME) if path.endswith((".yaml", ".yml")))
    return sorted({*git.records(*others, "--exclude-standard"), *own} - {Runs.FILE})

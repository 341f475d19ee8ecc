"""Changes the fork's work tree and index, and refuses where that would cost a person's work."""

import os
import tempfile
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from syncbot.errors import SyncbotError
from syncbot.fork.repository import CONFIG, HOME
from syncbot.git.runner import SUBMODULE, Git, TreeEntry, nul_joined
from syncbot.ledgers.runs import Runs
from syncbot.text.wording import first_few

_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}
_PATHS_NAMED = 5
_FALLBACK_IDENTITY = ("-c", "user.name=syncbot", "-c", "user.email=syncbot@localhost")


def uncommitted(git: Git) -> list[str]:
    """Tracked paths with changes, and untracked ones under .syncbot, which the merge would read.

    The record of runs does not count unless it is staged: `verify` writes it, and a merge leaves it alone.
    """
    options = ("status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty")
    records = git.records(*options, "--untracked-files=no") + git.records(*options, "-uall", "--ignored", "--", HOME)
    relevant = (record for record in records if record[0] not in "?!" or record.endswith((".yaml", ".yml")))
    return sorted({record[3:] for record in relevant if record[3:] != Runs.FILE or record[0] not in " ?!"})


def require_clean(git: Git) -> None:
    folder = git.private_path("HEAD").parent
    for name, operation in _OPERATIONS.items():
        if (folder / name).exists():
            raise SyncbotError(f"a git {operation} is in progress", f"Finish it, or run `git {operation} --abort`.")
    if git.attempt("cat-file", "-e", f"HEAD:{CONFIG}").status != 0:
        raise SyncbotError(f"{HOME} is not committed", f"Run: git add {HOME} && git commit -m 'Adopt syncbot'")
    if dirty := uncommitted(git):
        raise SyncbotError(
            f"the work tree is dirty: there are uncommitted changes in {first_few(sorted(dirty), _PATHS_NAMED)}",
            "Commit them or stash them. `merge --dry-run` works without that.",
        )


def require_room(git: Git, before: Mapping[str, TreeEntry], after: Mapping[str, TreeEntry], tree: str) -> None:
    """Refuse to write over a file that git does not track, even an ignored one, or over a hidden edit."""
    root = git.directory
    obstacles = set()
    for path in after.keys() - before.keys():
        for place in (path, *map(str, Path(path).parents[:-1])):
            is_folder = (root / place).is_dir() and not (root / place).is_symlink()
            if place not in before and os.path.lexists(root / place) and not is_folder and _is_inside(root, place):
                obstacles.add(place)
        if after[path].mode != SUBMODULE and _is_inside(root, path) and not (root / path).is_symlink():
            inside = (file for file in (root / path).rglob("*") if file.is_symlink() or not file.is_dir())
            obstacles |= {file.relative_to(root).as_posix() for file in inside} - before.keys()
    if obstacles:
        raise SyncbotError(
            f"the merge would overwrite what git does not track: {first_few(sorted(obstacles), _PATHS_NAMED)}",
            "Move it away, or commit it.",
        )
    git.attempt("update-index", "-q", "--refresh")
    git.run("read-tree", "--dry-run", "-m", "-u", "--no-recurse-submodules", "HEAD", tree)


def _is_inside(root: Path, path: str) -> bool:
    """Whether the way to a path is through real folders only, not through a link."""
    return not any((root / parent).is_symlink() for parent in Path(path).parents[:-1])


def check_out(git: Git, tree: str) -> None:
    git.attempt("update-index", "-q", "--refresh")
    git.run("read-tree", "-m", "-u", "--no-recurse-submodules", "HEAD", tree)


def _removals(git: Git, paths: Iterable[str]) -> list[str]:
    nothing = "0" * len(git.blob_id(b""))
    return [f"0 {nothing}\t{path}" for path in paths]


def stage_conflicts(git: Git, stages: Mapping[str, Mapping[int, TreeEntry]]) -> None:
    """Put conflicts into the index as git's own merge does, for mergetools and editors."""
    records = _removals(git, (path for path in stages if stages[path]))
    for path, entries in stages.items():
        records += (f"{entry.mode} {entry.oid} {stage}\t{path}" for stage, entry in entries.items())
    git.run("update-index", "-z", "--index-info", stdin=nul_joined(records))


def unmerged(git: Git) -> set[str]:
    return {record.split("\t", 1)[1] for record in git.records("ls-files", "-z", "--unmerged")}


def unstaged(git: Git, paths: Iterable[str]) -> set[str]:
    """The tracked files that differ from the index, and those of these paths that are there but not tracked."""
    root, tracked = git.directory, set(git.records("ls-files", "-z"))
    untracked = {path for path in paths if path not in tracked and _is_file(root, path)}
    return untracked | set(git.records("diff", "--name-only", "-z", "--no-renames", "--ignore-submodules"))


def _is_file(root: Path, path: str) -> bool:
    return _is_inside(root, path) and ((root / path).is_symlink() or (root / path).is_file())


def stage(git: Git, paths: Iterable[str]) -> None:
    """Make the index hold what the work tree does at these paths, be it nothing."""
    root = git.directory
    present: list[str] = []
    absent: list[str] = []
    for path in paths:
        (present if _is_file(root, path) else absent).append(path)
    git.run("update-index", "-z", "--index-info", stdin=nul_joined(_removals(git, absent)))
    git.run("update-index", "--add", "--replace", "-z", "--stdin", stdin=nul_joined(present))


def snapshot(git: Git, paths: Iterable[str]) -> str:
    """A commit on top of HEAD with what the work tree holds at these paths."""
    with tempfile.TemporaryDirectory(prefix="syncbot-") as folder:
        aside = git.with_environment(GIT_INDEX_FILE=str(Path(folder, "index")))
        aside.run("read-tree", "HEAD")
        stage(aside, paths)
        return git.synthetic_commit(aside.text("write-tree", "--missing-ok"), ["HEAD"])


def restore(git: Git, commit: str, paths: Collection[str]) -> None:
    """Put these paths back as a commit has them, in the index and the work tree. Others are left alone."""
    tree, root = git.tree(commit), git.directory
    for path in sorted(paths, reverse=True):
        if path not in tree and _is_inside(root, path):
            with suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError):
                (root / path).unlink()
            for folder in (Path(path), *Path(path).parents[:-1]):
                with suppress(OSError):
                    (root / folder).rmdir()
    kept = [path for path in paths if path in tree]
    records = _removals(git, paths) + [f"{tree[path].mode} {tree[path].oid}\t{path}" for path in kept]
    git.run("update-index", "-z", "--index-info", stdin=nul_joined(records))
    git.run("checkout-index", "--force", "-u", "-z", "--stdin", stdin=nul_joined(kept))


def commit(git: Git, message: str, verify: bool) -> str:
    """Commit the index. A machine with no git identity, such as a CI runner, commits as syncbot."""
    has_identity = all(git.attempt("var", f"GIT_{role}_IDENT").status == 0 for role in ("AUTHOR", "COMMITTER"))
    options = ["--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-", *([] if verify else ["--no-verify"])]
    identity = () if has_identity else _FALLBACK_IDENTITY
    # The fork's hooks run under this command, and their own git calls expect ordinary pathspecs.
    git.run(*identity, "commit", *options, stdin=message.encode(errors="replace"), env={"GIT_LITERAL_PATHSPECS": "0"})
    return git.text("rev-parse", "HEAD")

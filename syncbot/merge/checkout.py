"""Changes the fork's work tree and index, and refuses where that would cost a person's work."""

import os
import tempfile
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from syncbot.errors import SyncbotError
from syncbot.fork.pending_merge import Authorship, PendingMerge
from syncbot.fork.repository import CONFIG, HOME
from syncbot.git import lfs
from syncbot.git.diffs import tree_diffs
from syncbot.git.index import IndexEntry, is_inside, is_on_disk, not_checked_out, read_index
from syncbot.git.runner import SUBMODULE, Git, TreeEntry, nul_joined
from syncbot.ledgers.runs import Runs
from syncbot.text.wording import first_few

_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}
# In a reftable repository these are no files.
_OPERATION_REFS = {"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}
_PATHS_NAMED = 5
_FALLBACK_IDENTITY = ("-c", "user.name=syncbot", "-c", "user.email=syncbot@localhost")


def uncommitted(git: Git) -> list[str]:
    """Tracked paths with changes, and untracked ones under .syncbot, which the merge would read.

    The record of runs does not count unless it is staged: `verify` writes it, and a merge leaves it alone.
    """
    options = ("status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty")
    records = git.records(*options, "--untracked-files=no") + git.records(*options, "-uall", "--ignored", "--", HOME)
    relevant = (record for record in records if record[0] not in "?!" or record.endswith((".yaml", ".yml")))
    changed = {record[3:] for record in relevant if record[3:] != Runs.FILE or record[0] not in " ?!"}
    return sorted(changed | (_hidden_edits(git, read_index(git, HOME)) - {Runs.FILE}))


def _hidden_edits(git: Git, index: Mapping[str, IndexEntry]) -> set[str]:
    """The files that differ from the index although git was told not to look."""
    hidden = (path for path, each in index.items() if each.is_hidden and each.entry.is_file)
    paths = [path for path in hidden if is_on_disk(git.directory, path)]
    oids = git.text("hash-object", "--", *paths).split() if paths else []
    return {path for path, oid in zip(paths, oids, strict=True) if oid != index[path].entry.oid}


def require_no_operation(git: Git) -> None:
    folder = git.private_path("HEAD").parent
    absent = git.missing(_OPERATION_REFS)
    for name, operation in (_OPERATIONS | _OPERATION_REFS).items():
        if (folder / name).exists() or name in _OPERATION_REFS.keys() - absent:
            raise SyncbotError(f"a git {operation} is in progress", f"Finish it, or run `git {operation} --abort`.")


def require_clean(git: Git) -> None:
    require_no_operation(git)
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
            if place not in before and os.path.lexists(root / place) and not is_folder and is_inside(root, place):
                obstacles.add(place)
        if after[path].mode != SUBMODULE and is_inside(root, path) and not (root / path).is_symlink():
            inside = (file for file in (root / path).rglob("*") if file.is_symlink() or not file.is_dir())
            obstacles |= {file.relative_to(root).as_posix() for file in inside} - before.keys()
    if obstacles:
        raise SyncbotError(
            f"the merge would overwrite what git does not track: {first_few(sorted(obstacles), _PATHS_NAMED)}",
            "Move it away, or commit it.",
        )
    git.attempt("update-index", "-q", "--refresh")
    git.run("read-tree", "--dry-run", "-m", "-u", "--no-recurse-submodules", "HEAD", tree)


def check_out(git: Git, tree: str, needed: Collection[str] = ()) -> None:
    """`needed` is the paths that are written even outside a sparse checkout, as git does with its conflicts."""
    git.attempt("update-index", "-q", "--refresh")
    git.run("read-tree", "-m", "-u", "--no-recurse-submodules", "HEAD", tree, env=lfs.NO_DOWNLOAD)
    index = read_index(git)
    _write(git, {path: index[path].entry for path in needed if path in index and index[path].is_hidden})
    changed = (diff.path for diff in tree_diffs(git, "HEAD", tree))
    lfs.fill_in(git, {path: index[path].entry for path in changed if path in index})


def _write(git: Git, entries: Mapping[str, TreeEntry]) -> None:
    """Put files into the index, without any mark that hides them, and into the work tree."""
    if entries:
        _record(git, entries)
        git.run("checkout-index", "--force", "-u", "-z", "--stdin", stdin=nul_joined(entries), env=lfs.NO_DOWNLOAD)


def _record(git: Git, entries: Mapping[str, TreeEntry], removed: Iterable[str] = ()) -> None:
    records = _removals(git, [*removed, *entries]) + [f"{mode} {oid}\t{path}" for path, (mode, oid) in entries.items()]
    git.run("-c", "core.ignoreStat=false", "update-index", "-z", "--index-info", stdin=nul_joined(records))


def _removals(git: Git, paths: Iterable[str]) -> list[str]:
    nothing = "0" * len(git.blob_id(b""))
    return [f"0 {nothing}\t{path}" for path in paths]


def stage_conflicts(git: Git, stages: Mapping[str, Mapping[int, TreeEntry]]) -> None:
    """Put conflicts into the index as git's own merge does, for mergetools and editors."""
    records = _removals(git, (path for path in stages if stages[path]))
    for path, entries in stages.items():
        records += (f"{entry.mode} {entry.oid} {stage}\t{path}" for stage, entry in entries.items())
    git.run("update-index", "-z", "--index-info", stdin=nul_joined(records))


def unstaged(git: Git, paths: Collection[str]) -> set[str]:
    """The tracked files that differ from the index, and those of these paths that are there but not tracked."""
    root, index = git.directory, read_index(git)
    untracked = {path for path in paths if path not in index and is_on_disk(root, path)}
    hidden = _hidden_edits(git, {path: index[path] for path in paths if path in index})
    return untracked | hidden | set(git.records("diff", "--name-only", "-z", "--no-renames", "--ignore-submodules"))


def stage(git: Git, paths: Collection[str]) -> None:
    """Make the index hold what the work tree does at these paths, be it nothing. What is not checked out stays."""
    _stage(git, set(paths) - not_checked_out(git).keys(), read_index(git))


def _stage(git: Git, paths: Collection[str], index: Mapping[str, IndexEntry]) -> None:
    """The entries of `index` go in first. They have what the work tree may not: modes, submodules, hidden files."""
    root = git.directory
    present = {path for path in paths if is_on_disk(root, path)}
    known = {path: index[path] for path in paths if path in index}
    kept = {
        path: each.entry
        for path, each in known.items()
        if path in present or each.is_hidden or (each.entry.mode == SUBMODULE and (root / path).is_dir())
    }
    _record(git, kept, removed=paths)
    git.run("update-index", "--add", "--replace", "-z", "--stdin", stdin=nul_joined(present))


def snapshot(git: Git, paths: Collection[str]) -> str:
    """A commit on top of HEAD with what the checkout holds at these paths."""
    with tempfile.TemporaryDirectory(prefix="syncbot-") as folder:
        aside = git.with_environment(GIT_INDEX_FILE=str(Path(folder, "index")))
        aside.run("read-tree", "HEAD")
        _stage(aside, paths, read_index(git))
        return git.synthetic_commit(aside.text("write-tree", "--missing-ok"), ["HEAD"])


def snapshot_of_merge(git: Git, pending: PendingMerge) -> str:
    """A commit with what `--continue` would commit, conflict markers and all."""
    staged = git.records("diff", "--cached", "--name-only", "-z", "--no-renames")
    return snapshot(git, sorted({*pending.paths, *staged}))


def restore(git: Git, commit: str, paths: Collection[str]) -> None:
    """Put these paths back as a commit has them, in the index and the work tree. Others are left alone."""
    tree, root = git.tree(commit), git.directory
    for path in sorted(paths, reverse=True):
        if path not in tree and is_inside(root, path):
            with suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError):
                (root / path).unlink()
            for folder in (Path(path), *Path(path).parents[:-1]):
                with suppress(OSError):
                    (root / folder).rmdir()
    kept = {path: tree[path] for path in paths if path in tree}
    hidden = {path: kept[path] for path in kept.keys() & not_checked_out(git).keys()}
    _record(git, hidden, removed=paths)
    git.run("update-index", "--skip-worktree", "-z", "--stdin", stdin=nul_joined(hidden))
    shown = {path: entry for path, entry in kept.items() if path not in hidden}
    _write(git, shown)
    lfs.fill_in(git, shown)
    _narrow_again(git)


def _narrow_again(git: Git) -> None:
    """Take away what was written outside a sparse checkout. `sparse-checkout reapply` deletes ignored files too."""
    if git.text("config", "--type=bool", "--default=false", "core.sparseCheckout") == "true":
        tree = git.attempt("write-tree", "--missing-ok").output.decode().strip()
        if tree:
            git.attempt("read-tree", "-m", "-u", "--no-recurse-submodules", tree, tree, env=lfs.NO_DOWNLOAD)


def forget_parent(git: Git, parent: str) -> None:
    """Git keeps the second parent of a commit that was refused or cut short, and takes it for a merge of its own."""
    file = git.private_path("MERGE_HEAD")
    if file.exists() and file.read_text().strip() == parent:
        file.unlink()


def commit(git: Git, message: str, verify: bool, author: Authorship | None = None, parent: str | None = None) -> str:
    """Commit the index. A machine with no git identity, such as a CI runner, commits as syncbot."""
    has_identity = all(git.attempt("var", f"GIT_{role}_IDENT").status == 0 for role in ("AUTHOR", "COMMITTER"))
    options = ["--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-", *([] if verify else ["--no-verify"])]
    identity = () if has_identity else _FALLBACK_IDENTITY
    # The fork's hooks run under this command, and their own git calls expect ordinary pathspecs.
    env = {"GIT_LITERAL_PATHSPECS": "0"}
    if author:
        name = author.name or author.email or "unknown"  # git reads an empty name, but writes none
        env |= {"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": author.email}
        env |= {"GIT_AUTHOR_DATE": f"@{author.date}"} if author.date else {}
    try:
        if parent:
            git.private_path("MERGE_HEAD").write_text(f"{parent}\n")
        git.run(*identity, "commit", *options, stdin=message.encode(errors="replace"), env=env)
    finally:
        if parent:
            forget_parent(git, parent)
    return git.text("rev-parse", "HEAD")

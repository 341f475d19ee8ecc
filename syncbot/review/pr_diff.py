"""What one upstream pull request changed, translated: a patch in the fork's paths and words."""

from collections.abc import Collection, Sequence

import msgspec

from syncbot.audit.prs.changes import FileChange, file_changes
from syncbot.audit.prs.todo import Todo, open_todos
from syncbot.errors import SyncbotError
from syncbot.fork.state import ForkState
from syncbot.git.blob_store import BlobStore
from syncbot.git.diffs import tree_patch
from syncbot.git.history import read_commits
from syncbot.git.runner import SUBMODULE, TreeEntry
from syncbot.system.encoding import decode
from syncbot.translate.mirror import MirrorFile, translate_versions


class PrDiff(msgspec.Struct, kw_only=True):
    commit: str
    pr: int | None
    title: str
    paths: list[str]
    diff: str


def named_diff(state: ForkState, name: str, only_todo: bool) -> PrDiff:
    commit = state.find_commit(name)
    if commit is None:
        raise SyncbotError(
            f"upstream's branch has no pull request or commit `{name}`",
            "Give a number, or 7 or more of a commit's id, as `syncbot audit prs` shows them.",
        )
    if not only_todo:
        return _diff(state, commit.id)
    todo = next((each for each in open_todos(state) if each.commit == commit.id), None)
    if todo is None:
        raise SyncbotError(f"{commit.label} is not on the to-do list", "Leave out --todo to see all that it changed.")
    return held_diff(state, todo)


def held_diff(state: ForkState, todo: Todo) -> PrDiff:
    return _diff(state, todo.commit, [file.upstream_path for file in todo.files])


def _diff(state: ForkState, commit_id: str, upstream_paths: Collection[str] | None = None) -> PrDiff:
    """By default of all its files, but for those whose path leads outside the work tree."""
    [commit] = read_commits(state.fork.upstream.git, commit_id, limit=1, follow_renames=True)
    changes = [
        change
        for change in file_changes([commit], state.mirror.translator.paths)[commit.id]
        if upstream_paths is None or change.file.upstream_path in upstream_paths
        if all(file.treatment != "unsafe" for file in (change.old, change.new) if file)
    ]
    paths = [change.file.path for change in changes]
    return PrDiff(
        commit=commit.id, pr=commit.pr, title=commit.title, paths=paths, diff=decode(_patch(state, commit.id, changes))
    )


def _patch(state: ForkState, commit: str, changes: Sequence[FileChange]) -> bytes:
    old, new = [each.old for each in changes if each.old], [each.new for each in changes if each.new]
    files = (file for file in old + new if file.source.mode != SUBMODULE)
    translations = translate_versions(state.mirror.upstream, state.mirror.translator, files, "Translating", [commit])
    with state.fork.git.scratch() as git:
        store = BlobStore(git)

        def entry(file: MirrorFile) -> TreeEntry:
            if file.source.mode == SUBMODULE:
                return file.source
            if file not in translations:
                raise SyncbotError(
                    f"upstream lacks the content of {file.upstream_path} (blob {file.source.oid[:9]})",
                    "Use a complete clone of upstream.",
                )
            return store.add(file.source.mode, translations[file].data)

        return tree_patch(git, *(store.write_tree({file.path: entry(file) for file in side}) for side in (old, new)))

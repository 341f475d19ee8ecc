"""Starts a fork in an empty folder: one commit with the runtime, and one that merges upstream into it."""

import contextlib
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from syncbot.adoption.existing_fork import Adoption, adopt
from syncbot.adoption.runtime_profiles import runtime_profile
from syncbot.errors import SyncbotError
from syncbot.fork.repository import HOME, RULES, Fork
from syncbot.formats import editing
from syncbot.git import lfs
from syncbot.git.blob_store import BlobStore
from syncbot.git.runner import FILE, SUBMODULE, Git, TreeEntry
from syncbot.git.upstream import Upstream
from syncbot.ledgers.history import History
from syncbot.merge import checkout, large_files
from syncbot.merge.messages import CUTOFF_TRAILER
from syncbot.merge.runtime_bundle import BUNDLE, Bundle, shipped_bundle
from syncbot.translate.mirror import Mirror


class NewFork(Adoption, kw_only=True):
    runtime: str
    """The runtime's release."""
    commit: str
    left_out: list[str]
    """Files whose content upstream's clone lacks."""


def start_fork(
    directory: Path,
    source: str,
    at: str | None,
    profile_name: str | None = None,
    renames: Sequence[str] = (),
    branch: str | None = None,
) -> NewFork:
    """Takes the arguments of `adopt`, but `at` defaults to the tip. If it fails, the folder is left as it was."""
    directory = directory.absolute()
    _require_empty(directory)
    upstream = Upstream(source, Path.cwd())
    at = at or ("HEAD" if branch is None else upstream.require_branch(branch))
    profile = runtime_profile(profile_name, upstream.git.tree(upstream.resolve(at)))
    bundle = shipped_bundle(profile.packs)
    with _emptied_on_failure(directory):
        Git(directory).run("init", "--quiet")
        adoption = adopt(directory, source, at, profile, renames, branch)
        fork = Fork(directory)
        mirror = fork.mirror()
        bundle.require_room_beside(mirror)
        left_out = _commit_runtime_and_mirror(fork, bundle, mirror)
    adoption.files = sorted(fork.git.tree("HEAD"))
    fields = msgspec.structs.asdict(adoption)
    return NewFork(**fields, runtime=bundle.release, commit=fork.git.text("rev-parse", "HEAD"), left_out=left_out)


def _require_empty(directory: Path) -> None:
    """A repository that has neither files nor commits counts as empty."""
    if not directory.exists():
        return
    names = sorted(path.name for path in directory.iterdir()) if directory.is_dir() else [directory.name]
    if names not in ([], [".git"]) or (names and Git(directory).resolve("HEAD")):
        raise SyncbotError(
            f"--runtime starts a new fork, but {directory} is not an empty folder",
            "Run it in an empty folder, or name a new one with --repo DIR. To adopt a fork, leave --runtime out.",
        )


@contextlib.contextmanager
def _emptied_on_failure(directory: Path) -> Iterator[None]:
    existed, had_repository = directory.exists(), (directory / ".git").exists()
    directory.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        if had_repository:
            Git(directory).attempt("update-ref", "-d", "HEAD")
            Git(directory).attempt("read-tree", "--empty")
        for path in list(directory.iterdir()):
            if not (had_repository and path.name == ".git"):
                _remove(path)
        if not existed:
            directory.rmdir()
        raise


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink()


def _commit_runtime_and_mirror(fork: Fork, bundle: Bundle, mirror: Mirror) -> list[str]:
    """Builds trees rather than adding files, so that no .gitignore can drop one. Returns what had to be left out."""
    store = BlobStore(fork.git)
    translations = mirror.translations()
    own_files = (path for path in (fork.root / HOME).rglob("*") if path.is_file())
    contents = {path.relative_to(fork.root).as_posix(): path.read_bytes() for path in own_files}
    contents |= {path: text.encode() for path, text in bundle.files.items()} | {BUNDLE: bundle.to_json()}
    tree = {path: store.add(FILE, data) for path, data in contents.items() if path != History.FILE}
    history, name = fork.ledgers.read(History), fork.config.upstream.name
    _commit(store, tree, f"Start from the rollout runtime {bundle.release}")

    # With the rules on record, the next merge need not take this for a fork that only swapped names.
    history.syncs[-1].rules = fork.git.text("rev-parse", f"HEAD:{RULES}")
    tree[History.FILE] = store.add(FILE, editing.dump(history))
    carried = {path: file.source for path, file in mirror.files.items() if file.is_in_fork}
    tree |= {path: store.add(carried[path].mode, translation.data) for path, translation in translations.items()}
    tree |= {path: source for path, source in carried.items() if source.mode == SUBMODULE}
    pointers = large_files.pointers(store, tree.items())
    lfs.copy_content(mirror.upstream, fork.git, pointers.values())
    at_hand = lfs.stored(fork.git, pointers.values())
    tree = {path: entry for path, entry in tree.items() if path not in pointers or pointers[path] in at_hand}
    _commit(store, tree, f"Merge {name} {mirror.commit[:9]}\n\n{CUTOFF_TRAILER}: {mirror.commit}")
    return sorted(carried.keys() - tree.keys())


def _commit(store: BlobStore, tree: dict[str, TreeEntry], message: str) -> None:
    store.git.run("read-tree", "--reset", "-u", "--no-recurse-submodules", store.write_tree(tree))
    checkout.commit(store.git, message, verify=False)

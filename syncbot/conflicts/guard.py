"""Puts back whatever a program changed in the checkout: files, the index and HEAD."""

from syncbot.formats.editing import write_atomically
from syncbot.git.diffs import tree_diffs
from syncbot.git.index import is_on_disk
from syncbot.git.locks import check_index_is_free, private_index
from syncbot.git.runner import Git
from syncbot.merge import checkout

BEFORE_REF = "refs/syncbot/before-program"
EDITS_REF = "refs/syncbot/program-edits"

_LARGEST_UNTRACKED = 5 * 2**20


class Guard:
    """It saves the checkout as it is now. Files that git ignores, and large untracked ones, are not saved."""

    def __init__(self, git: Git) -> None:
        check_index_is_free(git)
        self._git = git
        self._head = self._where_head_is()
        self._index = git.private_path("index").read_bytes()
        self._staged = git.run("ls-files", "--stage", "-z")
        others = git.records("ls-files", "-z", "--others", "--exclude-standard")
        present = (path for path in others if is_on_disk(git.directory, path))
        self._paths = {path for path in present if (git.directory / path).lstat().st_size <= _LARGEST_UNTRACKED}
        self._paths |= self._differing("HEAD")
        self._saved = checkout.snapshot(git, self._paths)
        git.run("update-ref", "--create-reflog", BEFORE_REF, self._saved)

    def _where_head_is(self) -> tuple[str, str | None]:
        return self._git.attempt("symbolic-ref", "--quiet", "HEAD").output.decode().strip(), self._git.resolve("HEAD")

    def _differing(self, commit: str) -> set[str]:
        options = ("diff", "--name-only", "-z", "--no-renames", "--ignore-submodules")
        return {*self._git.records(*options, commit, "--"), *self._git.records(*options, "--cached", commit, "--")}

    def put_back(self) -> list[str]:
        """What had changed. The program's version of it is kept under a ref. New untracked files stay."""
        git, (branch, commit) = self._git, self._head
        git.private_path("index.lock").unlink(missing_ok=True)  # it was free before, and the program has been ended
        changed = ["HEAD"] if self._where_head_is() != self._head else []
        if changed and commit:
            git.run("update-ref", "--no-deref", "-m", "syncbot resolve", branch or "HEAD", commit)
            if branch:
                git.run("symbolic-ref", "HEAD", branch)
        now = checkout.snapshot(git, self._paths | self._differing("HEAD"))
        paths = [diff.path for diff in tree_diffs(git, self._saved, now)]
        is_index_changed = git.run("ls-files", "--stage", "-z") != self._staged
        if paths:
            git.run("update-ref", "--create-reflog", EDITS_REF, now)
            with private_index(git) as aside:
                checkout.restore(aside, self._saved, paths)
        if paths or is_index_changed:
            write_atomically(git.private_path("index"), self._index)
        return [*paths, *changed] or (["the index"] if is_index_changed else [])

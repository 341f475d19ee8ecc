"""Keeps whole checkouts, with their index and syncbot's files in the git directory, as commits of one repository.

Upstream is the branch `upstream`. A state is the branch `state/NAME`: a commit on top of the fork's HEAD whose tree is
the work tree, with one more folder:

    .state/index/STAGE/PATH   the index, unless it equals HEAD
    .state/git/PATH           files of the git directory; PATH.base64 for one that is no text
    .state/objects/ID         the trees and blobs that those files name

The repository is stored as a `git fast-export` stream, which holds each blob once and rebuilds to the same ids.
"""

import base64
import lzma
import re
import shutil
import subprocess
from pathlib import Path

from tests.repos import Repo

_EXTRA = ".state"


def _output(repo, *arguments):
    return subprocess.run(["git", *arguments], cwd=repo.root, capture_output=True, check=True).stdout


def _entries(repo, tree):
    """The mode, id and path of each file."""
    return re.findall(r"(\d+) blob (\w+)\t([^\0]*)\0", repo.git("ls-tree", "-r", "-z", tree))


def _fill_index(repo, entries):
    repo.git("read-tree", "--empty")
    lines = "".join(f"{mode} {oid} {stage}\t{path}\0" for mode, oid, stage, path in entries)
    repo.git("update-index", "-z", "--index-info", stdin=lines.encode())


def _private_files(fork):
    folder = fork.root / ".git"
    for path in sorted([*folder.glob("syncbot/**/*"), folder / "index.lock"]):
        if path.is_file():
            name, data = path.relative_to(folder).as_posix(), path.read_bytes()
            yield (name, data) if data.isascii() else (f"{name}.base64", base64.encodebytes(data))


class States:
    def __init__(self, folder):
        self.store = Repo(folder, "--template=")

    @classmethod
    def read(cls, stream, folder):
        states, data = cls(folder), stream.read_bytes()
        states.store.git("fast-import", "--quiet", stdin=lzma.decompress(data) if stream.suffix == ".xz" else data)
        return states

    def write(self, stream):
        data = _output(self.store, "fast-export", "--all")
        stream.write_bytes(lzma.compress(data) if stream.suffix == ".xz" else data)

    def files(self):
        """The path and blob of each version of a file that any state has."""
        states = self.store.git("for-each-ref", "--format=%(refname)", "refs/heads/state").split()
        return sorted({(path, oid) for state in states for _, oid, path in _entries(self.store, state)})

    def blob(self, oid):
        return _output(self.store, "cat-file", "blob", oid)

    def save_upstream(self, upstream):
        self.store.git("fetch", "--quiet", "--tags", upstream.root, "main:upstream")

    def save(self, name, fork):
        """This ruins the checkout, so give it a copy."""
        private = dict(_private_files(fork))
        index = re.findall(r"(\d+) (\w+) (\d)\t([^\0]*)\0", fork.git("ls-files", "--stage", "-z"))
        if [(mode, oid, path) for mode, oid, _, path in index] == _entries(fork, "HEAD"):
            index = []
        (fork.root / ".git/index.lock").unlink(missing_ok=True)
        fork.write({f"{_EXTRA}/git/{path}": data for path, data in private.items()})
        fork.git("add", "--all", "--force")
        entries = _entries(fork, fork.git("write-tree"))
        entries += [(mode, oid, f"{_EXTRA}/index/{stage}/{path}") for mode, oid, stage, path in index]
        named = b"\n".join(re.findall(rb"\b[0-9a-f]{40}\b", b" ".join(private.values())))
        for oid, kind in re.findall(r"(\w+) (blob|tree)", fork.git("cat-file", "--batch-check", stdin=named)):
            inside = _entries(fork, oid) if kind == "tree" else [("100644", oid, "blob")]
            entries += [(mode, blob, f"{_EXTRA}/objects/{oid}/{path}") for mode, blob, path in inside]
        _fill_index(fork, [(mode, oid, 0, path) for mode, oid, path in entries])
        commit = fork.git("commit-tree", fork.git("write-tree"), "-p", "HEAD", "-m", f"The state {name}")
        fork.git("push", "--quiet", self.store.root, f"{commit}:refs/heads/state/{name}")

    def restore(self, name, folder, *, as_clone=False):
        """Makes `upstream` and `fork` in a folder, and returns the fork. A clone has only what was committed."""
        shutil.copytree(self._upstream(), folder / "upstream")
        fork = Repo(folder / "fork", "--template=")
        if name is None:
            return fork
        head = self.store.git("rev-parse", f"state/{name}^")
        wanted = [f"{head}:main"] if as_clone else [f"{head}:main", f"state/{name}"]
        fork.git("fetch", "--quiet", "--no-tags", "--no-auto-gc", "--update-head-ok", self.store.root, *wanted)
        fork.git("read-tree", "--reset", "-u", "HEAD" if as_clone else self.store.git("rev-parse", f"state/{name}"))
        if not as_clone:
            self._unpack(name, fork)
        return fork

    def _unpack(self, name, fork):
        index = [
            (mode, oid, *path.split("/", 3)[2:])
            for mode, oid, path in _entries(self.store, f"state/{name}")
            if path.startswith(f"{_EXTRA}/index/")
        ]
        if index:
            _fill_index(fork, index)
        else:
            fork.git("read-tree", "HEAD")
        fork.git("update-index", "-q", "--unmerged", "--refresh")
        private = fork.root / _EXTRA / "git"
        for path in filter(Path.is_file, private.rglob("*")):
            data = base64.decodebytes(path.read_bytes()) if path.suffix == ".base64" else path.read_bytes()
            fork.write({f".git/{path.relative_to(private)}".removesuffix(".base64"): data})
        shutil.rmtree(fork.root / _EXTRA, ignore_errors=True)

    def _upstream(self):
        folder = Path(f"{self.store.root}-upstream")
        if not folder.exists():
            self.store.git("clone", "-q", "--template=", "--no-local", "--single-branch", "-b", "upstream", ".", folder)
        return folder

"""The one module that talks to git. Bytes go in and out unchanged, and no child process outlives a call."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from syncbot.errors import SyncbotError
from syncbot.system.encoding import decode, encode
from syncbot.system.parallel import in_threads

FILE, EXECUTABLE, LINK, SUBMODULE = "100644", "100755", "120000", "160000"

# Git sets these for its hooks. They would point every command, upstream's too, at the hook's repository.
LOCATING_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
)
_ENVIRONMENT = {"GIT_LITERAL_PATHSPECS": "1", "GIT_OPTIONAL_LOCKS": "0"}
# A fixed author and date make a synthetic commit's id depend on its content alone.
_SYNTHETIC = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "syncbot"), ("EMAIL", "syncbot@localhost"), ("DATE", "2000-01-01T00:00:00Z"))
}
_starting_git = threading.Lock()


class TreeEntry(NamedTuple):
    """A path's record in a tree."""

    mode: str
    oid: str

    @property
    def is_file(self) -> bool:
        return self.mode in (FILE, EXECUTABLE)


class GitResult(NamedTuple):
    status: int
    output: bytes
    errors: str

    def records(self) -> list[str]:
        """The output of a command run with `-z`."""
        return decode(self.output).split("\0")[:-1]

    def fix(self, usual: str) -> str:
        """What to do about this failure. Any command can fail for lack of room, whatever its usual cause."""
        is_full = re.search("No space left|Out of diskspace|quota exceeded", self.errors)
        return "Free some disk space, then run the command again." if is_full else usual


def without_credentials(text: str) -> str:
    """Remove passwords and tokens from every URL in the text. An ssh user name is no secret, and stays."""
    text = re.sub(r"(?i)\b(ssh://[^/\s:@]+):[^/\s]*@", r"\1@", text)
    return re.sub(r"(?i)\b((?:https?|ftps?|file|git)://)[^/\s]*@", r"\1", text)


def nul_joined(items: Iterable[str]) -> bytes:
    return b"".join(encode(item) + b"\0" for item in items)


@contextmanager
def _outside_any_hook() -> Iterator[None]:
    # GitPython can add variables to a child's environment but not take them out.
    with _starting_git:  # or one thread would put them back before another's child has started
        hidden = {name: os.environ.pop(name) for name in LOCATING_VARIABLES if name in os.environ}
        try:
            yield
        finally:
            os.environ.update(hidden)


class Git:
    """Runs git in one directory."""

    def __init__(
        self, directory: Path, environment: Mapping[str, str] | None = None, options: Sequence[str] = ()
    ) -> None:
        self.directory = directory
        self._options = options
        self._environment = {**_ENVIRONMENT, **(environment or {})}

    def with_environment(self, **variables: str) -> "Git":
        return Git(self.directory, self._environment | variables, self._options)

    def with_options(self, *options: str) -> "Git":
        return Git(self.directory, self._environment, (*self._options, *options))

    def attempt(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> GitResult:
        """Run a command that may fail."""
        try:
            from git.cmd import Git as Command
        except ImportError as error:
            raise SyncbotError("git was not found", "Install git 2.39 or later and put it on PATH.") from error

        with _outside_any_hook():
            child = Command().execute(
                ["git", "-C", str(self.directory), *self._options, *args],
                istream=subprocess.PIPE,
                as_process=True,
                env={**self._environment, **(env or {})},
            )
        assert child.proc is not None
        output, errors = child.proc.communicate(stdin)
        return GitResult(child.proc.returncode, output, without_credentials(decode(errors)).strip())

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        """Run a command that must succeed, and return its output."""
        result = self.attempt(*args, stdin=stdin, env=env)
        if result.status != 0:
            verb = next(arg for arg in args if not arg.startswith("-") and "=" not in arg)
            raise SyncbotError(
                f"git {verb} failed in {self.directory}: {result.errors or decode(result.output).strip()}",
                result.fix("Put right what git names, then run the command again."),
            )
        return result.output

    def text(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        """The one-line answer of a command."""
        return decode(self.run(*args, stdin=stdin, env=env)).removesuffix("\n")

    def records(self, *args: str, stdin: bytes = b"") -> list[str]:
        """The output of a command run with `-z`."""
        return GitResult(0, self.run(*args, stdin=stdin), "").records()

    def resolve(self, revision: str, kind: str = "commit") -> str | None:
        """The full id of a commit or tree, or None if this repository does not have it."""
        result = self.attempt("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{{kind}}}")
        return decode(result.output).strip() if result.status == 0 else None

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.attempt("merge-base", "--is-ancestor", older, newer).status == 0

    def private_path(self, name: str) -> Path:
        """A path in the git directory of this work tree."""
        return Path(self.text("rev-parse", "--path-format=absolute", "--git-path", name))

    def tree(self, revision: str) -> dict[str, TreeEntry]:
        """Every file, link and submodule of a commit or tree, by path."""
        entries = {}
        for record in self.records("ls-tree", "-rz", "--full-tree", revision):
            details, path = record.split("\t", 1)
            mode, _, oid = details.split()
            entries[path] = TreeEntry(mode, oid)
        return entries

    def blobs(self, oids: Iterable[str]) -> dict[str, bytes]:
        """Read blobs in one batch. Those that the repository lacks are left out."""
        wanted = list(dict.fromkeys(oids))
        if not wanted:
            return {}
        output = self.run("cat-file", "--batch", "--buffer", stdin="".join(f"{oid}\n" for oid in wanted).encode())
        found, position = {}, 0
        for oid in wanted:
            start = output.index(b"\n", position) + 1
            size = output[position:start].split()[-1]
            position = start
            if size.isdigit():
                found[oid] = output[start : start + int(size)]
                position += int(size) + 1
        return found

    def missing(self, oids: Iterable[str]) -> set[str]:
        """The objects that the repository lacks."""
        answers = self.text("cat-file", "--batch-check", stdin="".join(f"{oid}\n" for oid in oids).encode())
        return {answer.split()[0] for answer in answers.splitlines() if answer.endswith(" missing")}

    def content_key(self, *revisions: str) -> str:
        """Equal only where commits or trees read the same: it has their ids, and the blobs that are lacking."""
        trees = self.text("rev-parse", *(f"{revision}^{{tree}}" for revision in revisions)).split()
        objects = self.text("rev-list", "--objects", "--quiet", "--missing=print", *trees)
        return " ".join([*trees, *sorted(objects.split())])

    @cached_property
    def hash_name(self) -> str:
        return self.text("rev-parse", "--show-object-format")

    def blob_id(self, data: bytes) -> str:
        """The id that this repository gives to a blob."""
        return hashlib.new(self.hash_name, b"blob %d\0" % len(data) + data).hexdigest()

    def write_blobs(self, blobs: Iterable[bytes]) -> None:
        stream = b"".join(b"blob\ndata %d\n%s\n" % (len(data), data) for data in blobs)
        if stream:
            is_kept = "GIT_OBJECT_DIRECTORY" not in self._environment
            options = ("-c", "fastimport.unpackLimit=0", "-c", f"pack.compression={int(is_kept)}")
            self.run(*options, "fast-import", "--quiet", "--depth=0", stdin=stream)

    def write_tree(self, entries: Mapping[str, TreeEntry]) -> str:
        """Store a tree, without touching the index."""
        for path, entry in entries.items():
            if entry.mode == SUBMODULE and len(entry.oid) != len(self.blob_id(b"")):
                raise SyncbotError(
                    f"the submodule {path} cannot be stored: its commit id is not {self.hash_name}, as the fork's are",
                    "Leave it out with an `exclude` rule, or use a fork with upstream's object format.",
                )
        with tempfile.TemporaryDirectory(prefix="syncbot-") as folder:
            env = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
            records = nul_joined(f"{entry.mode} {entry.oid}\t{path}" for path, entry in sorted(entries.items()))
            self.run("-c", "core.splitIndex=false", "update-index", "-z", "--index-info", stdin=records, env=env)
            return self.text("write-tree", "--missing-ok", env=env)

    def synthetic_commit(self, tree: str, parents: Sequence[str] = ()) -> str:
        """A commit that exists only to be merged; it needs no configured identity."""
        options = [option for parent in parents for option in ("-p", parent)]
        return self.text("commit-tree", "--no-gpg-sign", "-m", "synthetic", *options, tree, env=_SYNTHETIC)

    @contextmanager
    def scratch(self) -> Iterator["Git"]:
        """The same repository, except that new objects go to a folder that is removed afterwards."""
        objects = self.private_path("objects")
        with tempfile.TemporaryDirectory(prefix="syncbot-") as folder:
            Path(folder, "info").mkdir()
            Path(folder, "pack").mkdir()
            Path(folder, "info", "alternates").write_bytes(os.fsencode(objects) + b"\n")
            # Files that were synced to the disk take long to write, and longer to remove.
            options = ("-c", "core.fsync=none", "-c", "core.looseCompression=0")
            yield self.with_environment(GIT_OBJECT_DIRECTORY=folder).with_options(*options)
            # Git makes up to 256 folders, and removing each can mean a wait for the disk.
            in_threads(*(partial(shutil.rmtree, each, ignore_errors=True) for each in Path(folder).iterdir()))

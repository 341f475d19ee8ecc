"""Real git repositories for tests, and the real command line to run in them."""

import contextlib
import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from syncbot import cli


@dataclass(frozen=True)
class Link:
    target: str


@dataclass(frozen=True)
class Executable:
    content: str


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def statuses(self):
        return {file["path"]: file["status"] for file in self.json["files"]}


def syncbot(*args, cwd):
    """Run the command line in this process, which saves starting Python each time."""
    out, err = io.StringIO(), io.StringIO()
    arguments = mock.patch.object(sys, "argv", ["syncbot", *map(str, args)])
    with arguments, contextlib.chdir(cwd), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            cli.main()
        except SystemExit as stop:
            assert stop.code != 3, Path(err.getvalue().rpartition(" in ")[2].rstrip(".\n")).read_text()
            return Run(stop.code, out.getvalue(), err.getvalue())
    raise AssertionError("the command line must exit")


class Repo:
    def __init__(self, root, *options):
        self.root = Path(root)
        if not (self.root / ".git").exists():
            self.root.mkdir(parents=True, exist_ok=True)
            self.git("init", "--quiet", "--initial-branch=main", *options)

    def git(self, *args, stdin=None):
        done = subprocess.run(["git", *map(str, args)], cwd=self.root, input=stdin, capture_output=True)
        assert done.returncode == 0, done.stderr
        return os.fsdecode(done.stdout).rstrip("\n")

    def write(self, files):
        """Each value is text, bytes, a Link, an Executable, or None to remove the path."""
        for name, content in sorted(files.items(), key=lambda item: item[1] is not None):
            path = self.root / name
            if path.is_symlink() or path.is_file():
                path.unlink()
            if content is None:
                with contextlib.suppress(OSError):
                    os.removedirs(path.parent)
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Link):
                path.symlink_to(content.target)
            elif isinstance(content, Executable):
                path.write_text(content.content)
                path.chmod(0o755)
            else:
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.head

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def files(self):
        """The work tree without .git and .syncbot, in the form that `write` takes, with plain files as bytes."""
        found = {}
        for path in self.root.rglob("*"):
            name = path.relative_to(self.root)
            if name.parts[0] in (".git", ".syncbot"):
                continue
            if path.is_symlink():
                found[name.as_posix()] = Link(str(path.readlink()))
            elif path.is_file():
                is_executable = path.stat().st_mode & 0o100
                found[name.as_posix()] = Executable(path.read_text()) if is_executable else path.read_bytes()
        return found

    def state(self):
        """All that a command which changes nothing must leave as it was."""
        own = {path: path.read_bytes() for path in (self.root / ".syncbot").rglob("*") if path.is_file()}
        return self.head, self.git("ls-files", "--stage"), self.files(), own

    def syncbot(self, *args):
        return syncbot(*args, cwd=self.root)


def adopt(folder, base, ours, *options, rules=None):
    """An upstream at `base`, and a fork with the files `ours` that has adopted it. Returns both."""
    upstream, fork = Repo(folder / "upstream"), Repo(folder / "fork")
    cutoff = upstream.commit(base, "Start")
    fork.commit(ours, "Fork")
    run = fork.syncbot("init", "--upstream", upstream.root, "--at", cutoff, *options)
    assert run.status == 0, run.err
    fork.commit({".syncbot/rules/local.yaml": rules} if rules else {}, "Adopt syncbot")
    return upstream, fork

"""Builds the demo's two repositories from `demo/`, and runs the commands of its script in the fork."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec

from syncbot.errors import SyncbotError
from syncbot.formats import documents
from syncbot.formats.documents import Record
from syncbot.git.runner import Git
from syncbot.git.upstream import SOURCE_VARIABLE
from syncbot.system.shipped import shipped

# The demo must come out the same whatever the user's git is set to do.
_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_PAGER": "cat",
    **{f"GIT_{role}_NAME": "syncbot demo" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "demo@localhost" for role in ("AUTHOR", "COMMITTER")},
    SOURCE_VARIABLE: "",
}


class _Commit(Record, kw_only=True):
    message: str
    files: str
    """A folder of `demo/` to copy over the work tree."""
    remove: list[str] = []
    tag: str | None = None


class _Action(Record, kw_only=True):
    about: str = ""
    """What the step shows. A step without this is run but not shown."""
    run: str
    files: str | None = None
    status: int = 0


class _Script(Record, kw_only=True):
    version: int
    upstream: list[_Commit]
    fork: list[_Commit]
    """A fork that was ported by hand, to adopt after `--build-only`. The steps start theirs from the runtime."""
    steps: list[_Action]


class Step(msgspec.Struct):
    about: str
    command: str
    status: int
    output: str


class Demo(msgspec.Struct):
    upstream: str
    fork: str
    steps: list[Step]


def _copy(files: str, root: Path) -> None:
    source = shipped("demo", files)
    for file in source.rglob("*"):
        if file.is_file() and "__pycache__" not in file.parts:
            target = root / file.relative_to(source)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)


def _build(root: Path, commits: list[_Commit]) -> None:
    root.mkdir(parents=True)
    git = Git(root, _ENVIRONMENT)
    git.run("init", "--quiet", "--initial-branch=main")
    for commit in commits:
        for path in commit.remove:
            (root / path).unlink()
        _copy(commit.files, root)
        git.run("add", "--all")
        git.run("commit", "--quiet", "--message", commit.message)
        if commit.tag:
            git.run("tag", commit.tag)


def _perform(action: _Action, fork: Path) -> Step:
    if action.files:
        _copy(action.files, fork)
    program, *arguments = shlex.split(action.run)
    command = [sys.executable, "-P", "-m", "syncbot"] if program == "syncbot" else [program]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    result = subprocess.run(
        [*command, *arguments],
        cwd=fork,
        env=inherited | _ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if result.returncode != action.status:
        raise SyncbotError(
            f"the demo's `{action.run}` ended with status {result.returncode}:\n{result.stdout}",
            "Check that git is 2.39 or later.",
        )
    return Step(action.about, action.run, result.returncode, result.stdout)


def run_demo(folder: Path, build_only: bool = False) -> Demo:
    folder = folder.resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SyncbotError(f"{folder} exists and is not an empty folder", "Name a new or empty folder, or none.")
    script = documents.load(shipped("demo", "script.yaml"), _Script)
    upstream, fork = folder / "upstream", folder / "fork"
    _build(upstream, script.upstream)
    _build(fork, script.fork if build_only else [])
    steps = [_perform(action, fork) for action in script.steps if not build_only]
    return Demo(str(upstream), str(fork), [step for step in steps if step.about])

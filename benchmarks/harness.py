"""What the benchmarks share: running syncbot as a user does, on a scratch checkout of a real fork."""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

SYNCBOT = Path(sys.executable).with_name("syncbot")
IDENTITY = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@localhost")


class Run(NamedTuple):
    result: Any
    seconds: float
    megabytes: float
    """The peak memory of its largest process."""
    processor_seconds: float
    """Of all its processes. Unlike the clock, it hardly depends on what else is running."""


def git(repository: Path, *arguments: str | Path, stdin: bytes | None = None) -> bytes:
    command = ["git", "-C", repository, *IDENTITY, *arguments]
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout


def syncbot(checkout: Path, cache: Path, *arguments: str | Path) -> Run:
    """Run a command with `cache` as its cache folder. Python keeps its bytecode, as an installed syncbot does."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        command = [SYNCBOT, *arguments, "--format", "json"]
        child = subprocess.Popen(command, cwd=checkout, env=environment | {"XDG_CACHE_HOME": str(cache)}, stdout=output)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in (0, 1) or not output.tell():
            sys.exit(f"syncbot {' '.join(map(str, arguments))} failed")
        output.seek(0)
        return Run(json.load(output), seconds, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime)


def adopted(fork: Path, commit: str, upstream: Path, cutoff: str, checkout: Path, *options: str) -> Path:
    """Check a commit of the fork out in a new folder, adopt it there and commit that."""
    git(Path(), "clone", "--quiet", "--shared", "--no-checkout", fork, checkout)
    git(checkout, "checkout", "--quiet", "--detach", commit)
    with tempfile.TemporaryDirectory() as cache:
        syncbot(checkout, Path(cache), "init", "--upstream", upstream.resolve(), "--at", cutoff, *options)
    git(checkout, "add", ".syncbot")
    git(checkout, "commit", "--quiet", "--message", "Adopt syncbot")
    return checkout


def conflicts(checkout: Path, cache: Path, new: str, without: str = "remembered") -> Counter[str]:
    """Those of a merge's preview, by path. Each block counts, and a file without any counts once."""
    report = syncbot(checkout, cache, "merge", new, "--dry-run", "--without", without).result
    files = (file for file in report["files"] if file["conflicts"])
    return Counter({file["path"]: sum(bool(each["line"]) for each in file["conflicts"]) or 1 for file in files})


def load_scorer(path: Path) -> ModuleType:
    """The independent scorer, `score_sync.py`, which also has the maintainers' own procedure as a baseline."""
    spec = importlib.util.spec_from_file_location("score_sync", path)
    if spec is None or spec.loader is None:
        sys.exit(f"{path} is not a Python file")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module

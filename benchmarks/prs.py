"""Measures `audit prs`, `report pr` and `audit patches` on vime before and after its June sync.

    python benchmarks/prs.py SLIME_CLONE VIME_CLONE [--runs N] [--engine FOLDER_OR_WHEEL]...

Each time is the median of the runs, each of which starts with an empty cache and is then repeated with a warm one.
The verdict on each hunk is compared with that of `git apply --check`, for sources that are folders.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

from harness import SYNCBOT, adopted, git, syncbot
from unidiff.patch import PatchSet

from syncbot.audit.prs.todo import open_todos
from syncbot.fork.repository import Fork
from syncbot.fork.state import ForkState

OLD, NEW = "44d29ee5", "a897e1f4"
BEFORE, AFTER = "429b3d289", "d16d1dc8a"
PROFILE = ("--profile", "slime-vime")
MANY = ("--last", "200")


def control(after: Path, upstream: Path, revision: str, folder: Path, cache: Path) -> Path:
    """A fork that is exactly the mirror of a revision, and claims to have reached the end of the June sync."""
    syncbot(after, cache, "translate", revision, "--out", folder)
    git(folder, "init", "--quiet")
    git(folder, "add", "--all", "--force")
    git(folder, "commit", "--quiet", "--message", "Mirror")
    syncbot(folder, cache, "init", "--upstream", upstream.resolve(), "--at", NEW, *PROFILE)
    return folder


def dispositions(name: str, checkout: Path, cache: Path, *window: str) -> None:
    report = syncbot(checkout, cache, "audit", "prs", *(window or [f"{OLD}..{NEW}"])).result
    counts = ", ".join(f"{number} {kind}" for kind, number in report["counts"].items() if number)
    print(f"{name}: {len(report['prs'])} commits: {counts}")


def report_size(checkout: Path, cache: Path, *window: str) -> None:
    labels = [pr["label"] for pr in syncbot(checkout, cache, "audit", "prs", *window).result["prs"]]
    environment = os.environ | {"XDG_CACHE_HOME": str(cache)}
    command = [SYNCBOT, "report", "pr", *window]
    text = subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True, check=True).stdout
    table = text.partition("## Pull requests")[2].partition("\n## ")[0]
    rows = sum(f"\n| [`{label}`]" in table or f"\n| `{label}`" in table for label in labels)
    print(f"report pr {' '.join(window)}: {len(text)} characters, a row for {rows} of {len(labels)} commits")


def todo_list(checkout: Path, upstream: Path, commits: int) -> None:
    """The list of a fork that was adopted some commits before its cutoff. It changes the history ledger."""
    start, cutoff = git(upstream, "rev-parse", f"{NEW}~{commits}", NEW).decode().split()
    syncs = f"- {{cutoff: '{start}'}}\n- {{cutoff: '{cutoff}', previous: '{start}'}}\n"
    (checkout / ".syncbot/ledgers/history.yaml").write_text(f"version: 1\nsyncs:\n{syncs}")
    seconds = []
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, XDG_CACHE_HOME=cache):
        for _ in ("cold", "warm"):
            started = processor_seconds()
            todos = open_todos(ForkState(Fork(checkout)))
            seconds.append(processor_seconds() - started)
    print(
        f"to-do list of {commits} commits: {len(todos)} open, {seconds[0]:.1f} processor s cold, {seconds[1]:.1f} warm"
    )


def processor_seconds() -> float:
    """What this process and its finished children have used."""
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def timing(checkout: Path, runs: int, *command: str) -> None:
    cold, warm = [], []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as cache:
            cold.append(syncbot(checkout, Path(cache), *command))
            warm.append(syncbot(checkout, Path(cache), *command))
    first, second = (statistics.median(run.seconds for run in each) for each in (cold, warm))
    print(f"{' '.join(command)}: {first:.1f} s cold, {second:.1f} s warm, {cold[0].megabytes:.0f} MB")
    used = statistics.median(run.processor_seconds for run in cold)
    print(f"  {used:.1f} s of processor time cold, at a load of {os.getloadavg()[0]:.1f}")


def verdicts_of_git(patch: Path, source: Path) -> list[bool]:
    """Whether each hunk applies by itself."""
    verdicts = []
    for file in PatchSet(patch.read_text()):
        for hunk in file:
            alone = f"--- {file.source_file}\n+++ {file.target_file}\n{hunk}".encode()
            check = subprocess.run(["git", "apply", "--check"], cwd=source, input=alone, capture_output=True)
            verdicts.append(check.returncode == 0)
    return verdicts


def patches(checkout: Path, cache: Path, source: Path) -> None:
    [trial] = syncbot(checkout, cache, "audit", "patches", "--against", source.resolve()).result["trials"]
    for patch in trial["patches"]:
        statuses = [hunk["status"] for hunk in patch["hunks"]]
        print(f"{patch['path']} on {trial['release']}: {patch['status']} ({', '.join(statuses)})")
        if source.is_dir():
            agrees = verdicts_of_git(checkout / patch["path"], source) == [each == "applies" for each in statuses]
            print(f"  git apply {'agrees' if agrees else 'DISAGREES'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("upstream", type=Path)
    parser.add_argument("fork", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--engine", type=Path, action="append", default=[])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        cache = Path(folder, "cache")
        after = adopted(options.fork, AFTER, options.upstream, NEW, Path(folder, "after"), *PROFILE)
        before = adopted(options.fork, BEFORE, options.upstream, OLD, Path(folder, "before"), *PROFILE)
        dispositions(f"after the sync ({AFTER})", after, cache)
        dispositions(f"before the sync ({BEFORE})", before, cache)
        complete = control(after, options.upstream, NEW, Path(folder, "complete"), cache)
        dispositions("the mirror itself", complete, cache, *MANY)
        untouched = control(after, options.upstream, OLD, Path(folder, "untouched"), cache)
        dispositions("the old mirror, claiming the new cutoff", untouched, cache)
        report_size(after, cache, f"{OLD}..{NEW}")
        report_size(after, cache, *MANY)
        for source in options.engine:
            patches(after, cache, source)
        timing(after, options.runs, "audit", "prs", *MANY)
        timing(after, options.runs, "report", "pr", *MANY)
        for commits in (48, 500):
            todo_list(after, options.upstream, commits)


if __name__ == "__main__":
    main()

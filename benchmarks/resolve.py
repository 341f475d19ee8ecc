"""Finishes vime's June sync with `conflicts` and `resolve`, in three ways.

    python benchmarks/resolve.py SLIME_CLONE VIME_CLONE

First a script answers each conflict by the id that it had before any edit. Then `resolve --with` asks a program that
gives the maintainers' files, and names their drops and errors once it is told. Last it asks one that keeps the
fork's side and names nothing. This file is also those two programs.
"""

import argparse
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import adopted, git, syncbot

OLD, NEW = "44d29ee5", "a897e1f4"
BEFORE, AFTER = "429b3d289", "d16d1dc8a"


def answer(manner: str) -> None:
    asked = json.load(sys.stdin)
    reply: dict[str, object] = {"take": "ours", "reason": "Both sides are kept."}
    if manner == "maintainers":
        found = subprocess.run(["git", "show", f"{AFTER}:{asked['path']}"], capture_output=True)
        removal = {"take": "ours" if asked["ours"] is None else "theirs"}
        reply = {"file": found.stdout.decode()} if found.returncode == 0 else removal
        told = asked["refused"] or {"drops": [], "errors": []}
        reply |= {"reason": "The maintainers did so.", "drops": told["drops"]}
        reply["leaves"] = [each["subject"] for each in told["errors"]]
    print(json.dumps(reply))


def by_ids(checkout: Path, cache: Path) -> None:
    listing = syncbot(checkout, cache, "conflicts")
    conflicts = listing.result["conflicts"]
    answers = [syncbot(checkout, cache, "resolve", each["id"], "--take", "theirs") for each in conflicts]
    seconds = statistics.median(run.processor_seconds for run in answers)
    state = syncbot(checkout, cache, "merge", "--continue").result["state"]
    times = f"listed in {listing.processor_seconds:.1f} processor s, each answered in {seconds:.1f}"
    print(f"by ids: {len(conflicts)} conflicts, {times}; the merge is {state}", flush=True)


def by_program(checkout: Path, cache: Path, manner: str) -> None:
    command = shlex.join([sys.executable, str(Path(__file__).resolve()), "--answer", manner])
    run = syncbot(checkout, cache, "resolve", "--with", command)
    report = run.result
    state = syncbot(checkout, cache, "merge", "--continue").result["state"]
    kept = f"{len(report['answered'])} answers kept, {report['left']} conflicts left"
    print(f"{manner}: {kept}, {run.processor_seconds:.0f} processor s; the merge is {state}", flush=True)
    known = {each["path"] for each in report["answered"] if "knowingly" in each["reason"]}
    print(f"    {len(known)} files were kept with errors that the program named", flush=True)
    for each in report["unanswered"] if manner == "maintainers" else report["answered"]:
        print(f"    {each['id']} {each['path']}: {each.get('why', 'kept')}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("upstream", type=lambda text: Path(text).resolve())
    parser.add_argument("fork", type=lambda text: Path(text).resolve())
    parser.add_argument("--only", action="append", choices=("ids", "maintainers", "dropping"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        cache = Path(folder, "cache")
        checkout = adopted(options.fork, BEFORE, options.upstream, OLD, Path(folder, "fork"), "--profile=slime-vime")
        start = git(checkout, "rev-parse", "HEAD").decode().strip()
        for manner in options.only or ("ids", "maintainers", "dropping"):
            git(checkout, "reset", "--quiet", "--hard", start)
            syncbot(checkout, cache, "merge", NEW, "--without=remembered")
            by_ids(checkout, cache) if manner == "ids" else by_program(checkout, cache, manner)


if __name__ == "__main__":
    answer(sys.argv[2]) if sys.argv[1:2] == ["--answer"] else main()

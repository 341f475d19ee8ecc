"""Times `status` on a fork that is far behind its upstream.

    python benchmarks/backlog.py SLIME_CLONE MILES_CLONE [--waiting N] [--runs N]

miles is adopted as it was when the given number of slime's commits still waited, with one rename. Then ten of them are
picked and ten excluded, and it is timed again. The target is five seconds with a warm cache, for 500 commits.
"""

import argparse
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from harness import adopted, git, syncbot

TIP = "624b824a"
TARGET_SECONDS = 5
CHOSEN = 10


def measure(label: str, checkout: Path, cache: Path, runs: int) -> tuple[list[Any], float]:
    first, *warm = (syncbot(checkout, cache, "status") for _ in range(runs + 1))
    rows, seconds = first.result["waiting"], statistics.median(run.seconds for run in warm)
    states = ", ".join(f"{number} {state}" for state, number in Counter(row["state"] for row in rows).most_common())
    print(f"{label}: {first.seconds:.1f} s at first, {seconds:.1f} s warm; {len(rows)} wait: {states}")
    used = statistics.median(run.processor_seconds for run in warm)
    print(f"  processor time: {first.processor_seconds:.1f} s at first, {used:.1f} s warm", flush=True)
    return rows, seconds


def choose(checkout: Path, cache: Path, rows: list[Any]) -> None:
    clean = [row["commit"] for row in rows if row["state"] == "clean"]
    picked = 0
    for commit in clean:
        if syncbot(checkout, cache, "pick", commit).result["state"] == "finished":
            picked += 1
        else:
            syncbot(checkout, cache, "pick", "--abort")
        if picked == CHOSEN:
            break
    for commit in clean[-CHOSEN:]:
        syncbot(checkout, cache, "ledger", "decide", commit, "excluded", "--reason", "Not wanted.", "--by", "benchmark")
    git(checkout, "add", ".syncbot")
    git(checkout, "commit", "--quiet", "--message", "Exclude some")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("upstream", type=lambda text: Path(text).resolve())
    parser.add_argument("fork", type=lambda text: Path(text).resolve())
    parser.add_argument("--waiting", type=int, default=500, metavar="N")
    parser.add_argument("--runs", type=int, default=3, metavar="N")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        upstream, cache = Path(name, "upstream"), Path(name, "cache")
        git(Path(), "clone", "--quiet", "--shared", "--no-checkout", options.upstream, upstream)
        git(upstream, "update-ref", "HEAD", TIP)
        cutoff, time = git(upstream, "log", "-1", "--format=%H %ct", f"{TIP}~{options.waiting}").decode().split()
        commit = git(options.fork, "rev-list", "--first-parent", "-1", f"--before={time}", "HEAD").decode().strip()
        checkout = adopted(options.fork, commit, upstream, cutoff, Path(name, "fork"), "--rename=slime=miles")
        rows, plain = measure("as adopted", checkout, cache, options.runs)
        choose(checkout, cache, rows)
        _, chosen = measure("with picks and exclusions", checkout, cache, options.runs)
    sys.exit(0 if max(plain, chosen) <= TARGET_SECONDS else 1)


if __name__ == "__main__":
    main()

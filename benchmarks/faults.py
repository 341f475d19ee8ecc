"""Measures `syncbot audit whole-tree` against a list of known faults of a real fork.

    python benchmarks/faults.py UPSTREAM_CLONE FORK_CLONE FAULTS_JSON [--profile NAME] [--only COMMIT]...

Each entry of the list has `fork_commit`, `upstream_commit`, `kind`, `static`, `path`, `line` and `needle`. For each
pair of commits the fork is checked out in a temporary folder, adopted with `init` and audited. A static fault is found
when an error or warning at its path has its line, or its needle in the message.
"""

import argparse
import json
import random
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from harness import adopted, syncbot

Record = dict[str, Any]


def is_found(fault: Record, findings: list[Record]) -> bool:
    return any(
        fault["needle"] in finding["message"] or (fault["line"] is not None and finding["line"] == fault["line"])
        for finding in findings
        if finding["path"] == fault["path"]
    )


def share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / len(outcomes):.0%})"


def print_sample(findings: list[Record], size: int, seed: int) -> None:
    for severity in ("error", "warning"):
        pool = [finding for finding in findings if finding["severity"] == severity]
        for finding in random.Random(seed).sample(pool, min(size, len(pool))):
            print(f"    {severity} {finding['check']} {finding['path']}:{finding['line']} {finding['message']}")


def measure(options: argparse.Namespace, folder: Path, commits: tuple[str, str], faults: list[Record]) -> list[bool]:
    ours, cutoff = commits
    checkout = adopted(
        options.fork, ours, options.upstream, cutoff, folder / f"{ours}-{cutoff}", "--profile", options.profile
    )
    report = syncbot(checkout, folder / "cache", "audit", "whole-tree").result
    findings = [finding for finding in report["findings"] if finding["severity"] != "note"]
    outcomes = [is_found(fault, findings) for fault in faults]
    counts = Counter(finding["severity"] for finding in findings)
    print(f"{commits[0]}: {share(outcomes)}; {counts['error']} errors, {counts['warning']} warnings", flush=True)
    for fault, found in zip(faults, outcomes, strict=True):
        if not found:
            print(f"    missed {fault['kind']} in {fault['path']}: {fault['needle']}")
    print_sample(findings, options.sample, options.seed)
    return outcomes


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("upstream", type=Path)
    parser.add_argument("fork", type=Path)
    parser.add_argument("faults", type=Path)
    parser.add_argument("--profile", default="slime-vime")
    parser.add_argument("--only", action="append", metavar="COMMIT", help="a fork commit, as the list spells it")
    parser.add_argument("--sample", type=int, default=0, metavar="N", help="print N random errors and N warnings")
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    by_commits = defaultdict(list)
    for fault in json.loads(options.faults.read_text()):
        if fault["static"] and (not options.only or fault["fork_commit"] in options.only):
            by_commits[fault["fork_commit"], fault["upstream_commit"]].append(fault)
    if not by_commits:
        sys.exit("The list has no static fault at those commits.")
    by_kind = defaultdict(list)
    with tempfile.TemporaryDirectory(prefix="syncbot-faults-") as folder:
        for commits, faults in by_commits.items():
            for fault, found in zip(faults, measure(options, Path(folder), commits, faults), strict=True):
                by_kind[fault["kind"]].append(found)
    for kind, outcomes in sorted(by_kind.items()):
        print(f"{kind:<32}{share(outcomes)}")
    print(f"{'all static faults':<32}{share([found for outcomes in by_kind.values() for found in outcomes])}")


if __name__ == "__main__":
    main()

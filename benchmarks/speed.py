"""Times `merge --dry-run` and `audit whole-tree` beside the maintainers' own procedure, and on a tenfold tree.

    python benchmarks/speed.py SLIME_CLONE VIME_CLONE SCORE_SYNC_PY [--runs N] [--copies N]

Each time is the median of the runs, which take turns with the baseline. A warm run follows a cold one and a commit
to one Python file of the fork. The large tree has further copies of both repositories in folders of their own, with a
line added to each source file so that no two share a cache entry.
"""

import argparse
import re
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from harness import Run, adopted, git, load_scorer, syncbot

Tree = dict[str, bytes]
PROFILE = ("--profile", "slime-vime")
EDITED = "vime/utils/misc.py"


def cold_and_warm(checkout: Path, *arguments: str) -> tuple[Run, Run]:
    with tempfile.TemporaryDirectory() as cache:
        cold = syncbot(checkout, Path(cache), *arguments)
        with (checkout / EDITED).open("a") as file:
            file.write("\n\ndef added_by_the_benchmark():\n    return 1\n")
        git(checkout, "commit", "--quiet", "--all", "--message", "Change one file")
        warm = syncbot(checkout, Path(cache), *arguments)
    git(checkout, "reset", "--quiet", "--hard", "HEAD~")
    return cold, warm


def multiplied(tree: Tree, copies: int) -> Tree:
    result = dict(tree)
    for number in range(1, copies):
        for path, data in tree.items():
            is_source = path.endswith((".py", ".sh", ".md"))
            result[f"copy{number}/{path}"] = b"%s\n# copy %d\n" % (data, number) if is_source else data
    return result


def repository(folder: Path, trees: dict[str, Tree]) -> Path:
    """A line of commits, each under a tag."""
    git(Path(), "init", "--quiet", "--bare", "--initial-branch=main", folder)
    stream = []
    for tag, tree in trees.items():
        stream.append(b"commit refs/heads/main\ncommitter benchmark <benchmark@localhost> 0 +0000\ndata 0\ndeleteall\n")
        stream += (b"M 644 inline %s\ndata %d\n%s\n" % (path.encode(), len(data), data) for path, data in tree.items())
        stream.append(b"reset refs/tags/%s\nfrom refs/heads/main\n" % tag.encode())
    git(folder, "fast-import", "--quiet", stdin=b"".join(stream))
    return folder


def large_fork(folder: Path, slime: Callable[[str], Tree], ours: Tree, ends: tuple[str, str, str], copies: int) -> Path:
    """The first PR of the range changes the first copy alone, and the rest of the range changes all."""
    old, first, new = map(slime, ends)
    before = multiplied(old, copies)
    after_one = {path: data for path, data in before.items() if path not in old} | first
    upstream = repository(folder / "upstream", {"old": before, "one": after_one, "new": multiplied(new, copies)})
    fork = repository(folder / "origin", {"ours": multiplied(ours, copies)})
    checkout = adopted(fork, "ours", upstream, "old", folder / "fork", *PROFILE)
    for file in checkout.glob(".syncbot/rules/*/paths.yaml"):  # so that owned and excluded paths hold in every copy
        file.write_text(re.sub(r"(?<=[ \[!])(/[\w.*/-]+)", r"/**\1", file.read_text()))
    git(checkout, "commit", "--quiet", "--all", "--message", "Widen the paths")
    return checkout


def first_pick(checkout: Path) -> Run:
    """The first pick of one PR, after an earlier sync and its audit have filled the cache. The median of three."""
    git(checkout, "config", "user.name", "benchmark")
    git(checkout, "config", "user.email", "benchmark@localhost")
    with tempfile.TemporaryDirectory() as name:
        cache, runs = Path(name, "cache"), []
        if syncbot(checkout, cache, "merge", "old").result["state"] == "in-progress":
            syncbot(checkout, cache, "merge", "--continue")
        syncbot(checkout, cache, "audit", "whole-tree")
        for number in range(3):
            runs.append(syncbot(checkout, shutil.copytree(cache, Path(name, str(number))), "pick", "--dry-run", "one"))
    return sorted(runs, key=lambda run: run.seconds)[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("slime", "vime", "scorer"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--copies", type=int, default=10, help="0 leaves the large tree out")
    options = parser.parse_args()
    scorer = load_scorer(options.scorer)
    june = scorer.JUNE
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        before = adopted(options.vime, june.ours, options.slime, june.old, folder / "before", *PROFILE)
        after = adopted(options.vime, june.truth, options.slime, june.new, folder / "after", *PROFILE)
        commands = {
            f"merge --dry-run {june.new}": before,
            f"merge --dry-run --no-checks {june.new}": before,
            "audit whole-tree": after,
        }
        baselines, timings = [], {command: [] for command in commands}
        for _ in range(options.runs):
            started = time.perf_counter()
            scorer.baseline(*scorer.sides(options.slime, options.vime, june))
            baselines.append(time.perf_counter() - started)
            for command, checkout in commands.items():
                timings[command].append(cold_and_warm(checkout, *command.split()))
        baseline = statistics.median(baselines)
        print(f"sed + diff3: {baseline:.2f} s")
        for command, pairs in timings.items():
            for cache, runs in zip(("empty", "warm"), zip(*pairs, strict=True), strict=True):
                seconds = statistics.median(run.seconds for run in runs)
                print(
                    f"{command}, {cache} cache: {seconds:.2f} s, {seconds / baseline:.1f}x, {runs[0].megabytes:.0f} MB"
                )
        if not options.copies:
            return

        first = git(options.slime, "rev-list", "--first-parent", f"{june.old}..{june.new}").split()[-1].decode()
        ours, ends, sizes = scorer.tree(options.vime, june.ours), (june.old, first, june.new), []
        picks: list[Run] = []
        for copies in (1, options.copies):
            checkout = large_fork(folder / str(copies), lambda rev: scorer.tree(options.slime, rev), ours, ends, copies)
            sizes.append(
                {
                    "merge": cold_and_warm(checkout, "merge", "--dry-run", "new"),
                    "audit": cold_and_warm(checkout, "audit", "whole-tree"),
                }
            )
            picks.append(first_pick(checkout))
        for command in sizes[0]:
            for cache, small, large in zip(("empty", "warm"), sizes[0][command], sizes[1][command], strict=True):
                time_growth, memory_growth = large.seconds / small.seconds, large.megabytes / small.megabytes
                print(
                    f"{options.copies} copies, {command}, {cache} cache: {large.seconds:.1f} s, "
                    f"{time_growth:.1f}-fold; {large.megabytes:.0f} MB, {memory_growth:.1f}-fold"
                )
        small, large = picks
        growth, files = large.seconds / small.seconds, len(small.result["files"])
        print(f"first pick, {files} files: {small.seconds:.1f} s and {large.seconds:.1f} s, {growth:.1f}-fold")


if __name__ == "__main__":
    main()

"""Scores the June sync of slime into vime and the merge after it, and checks that translating slime breaks nothing.

python benchmarks/june.py SLIME_CLONE VIME_CLONE SCORE_SYNC_PY [--verbose]
"""

import argparse
import ast
import json
import subprocess
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import yaml
from harness import adopted, load_scorer, syncbot

from syncbot.fork.repository import Fork

LATER = "624b824a"
READERS: dict[str, Callable[[bytes], object]] = {
    ".py": ast.parse,
    ".sh": lambda data: subprocess.run(["bash", "-n"], input=data, capture_output=True, check=True),
    ".json": json.loads,
    ".yaml": yaml.safe_load,
    ".yml": yaml.safe_load,
}


def is_readable(path: str, data: bytes) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            READERS[Path(path).suffix](data)
    except (SyntaxError, ValueError, yaml.YAMLError, subprocess.CalledProcessError):
        return False
    return True


def check_translation(checkout: Path, commit: str) -> Counter[str]:
    """Every upstream file counts, the excluded ones too."""
    mirror = Fork(checkout).mirror(commit)
    sources = mirror.upstream.blobs(file.source.oid for file in mirror.files.values() if file.source.is_file)
    counts = Counter(dict.fromkeys(("files", "parsed", "broken", "with a note", "changed again"), 0))
    for file in (file for file in mirror.files.values() if file.source.oid in sources):
        source = sources[file.source.oid]
        first = mirror.translator.translate(file.upstream_path, source)
        was_readable = Path(file.path).suffix in READERS and is_readable(file.path, source)
        counts["files"] += 1
        counts["parsed"] += was_readable
        counts["broken"] += was_readable and not is_readable(file.path, first.data)
        counts["with a note"] += bool(first.notes)
        counts["changed again"] += mirror.translator.translate(file.path, first.data).data != first.data
    return counts


def merge_onward(scorer: ModuleType, slime: Path, vime: Path, folder: Path) -> None:
    """From the maintainers' result on. They have not made this sync, so only the blocks can be counted."""
    window = scorer.Window(scorer.JUNE.new, LATER, scorer.JUNE.truth, None)
    sides = scorer.sides(slime, vime, window)
    fork = adopted(vime, window.ours, slime, window.old, folder / "onward", "--profile", "slime-vime")
    syncbot(fork, folder / "cache", "merge", window.new, "--without", "remembered")
    for title, result in (("sed + diff3", scorer.baseline(*sides)), ("syncbot", scorer.work_tree(fork))):
        print(f"on to {LATER}, {title}: {scorer.score(result, *sides, None)['blocks']} blocks")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("slime", "vime", "scorer"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--verbose", action="store_true", help="list each file that is not exact")
    options = parser.parse_args()
    scorer = load_scorer(options.scorer)
    june = scorer.JUNE
    sides, truth = scorer.sides(options.slime, options.vime, june), scorer.tree(options.vime, june.truth)
    print("sed + diff3:", dict(scorer.score(scorer.baseline(*sides), *sides, truth)))
    with tempfile.TemporaryDirectory() as folder:
        fork = adopted(
            options.vime, june.ours, options.slime, june.old, Path(folder, "vime"), "--profile", "slime-vime"
        )
        for title, switches in (("rules alone", ["--without", "all"]), ("syncbot", [])):
            report = syncbot(
                fork, Path(folder, "cache"), "merge", june.new, "--without", "remembered", *switches
            ).result
            print(f"{title}:", dict(scorer.score(scorer.work_tree(fork), *sides, truth, options.verbose)))
            syncbot(fork, Path(folder, "cache"), "merge", "--abort")
        conflicts = [conflict for file in report["files"] for conflict in file["conflicts"]]
        whole_files = {file["path"] for file in report["files"] for each in file["conflicts"] if each["line"] is None}
        print(
            "settled by:", dict(Counter(each["resolver"] for file in report["files"] for each in file["resolutions"]))
        )
        print("files in a conflict without markers:", len(whole_files))
        print("blocks with a suggestion:", sum(conflict["suggestion"] is not None for conflict in conflicts))
        print("translation:", dict(check_translation(fork, june.new)))
        merge_onward(scorer, options.slime, options.vime, Path(folder))


if __name__ == "__main__":
    main()

"""Counts the conflicts of one merge of slime into vime, as a hand port and after `syncbot runtime adopt`.

python benchmarks/runtime_adopt.py SLIME_CLONE VIME_CLONE [--verbose]
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from harness import adopted, conflicts, git, syncbot

FORK, CUTOFF, TARGET = "d16d1dc8a", "a897e1f4", "624b824a"


def unlisted_lines(checkout: Path, report: Any) -> int:
    """The lines that the staged change removes from the fork's files, and that the report does not show."""
    files = {file["path"]: file for file in report["files"]}
    missing = 0
    for path in (
        git(checkout, "diff", "--cached", "--name-only", "--diff-filter=a", "--", ":!.syncbot").decode().split()
    ):
        before, after = (git(checkout, "show", f"{side}:{path}").decode().splitlines() for side in ("HEAD", ""))
        file = files.get(path, {"undone": [], "by_rules": []})
        listed = {line[2:] for line in (*file["by_rules"], *(it for edit in file["undone"] for it in edit["lines"]))}
        missing += sum(bool(line.strip()) for line in set(before) - set(after) - listed)
    return missing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("slime", "vime"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--verbose", action="store_true", help="list the conflicts of each file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        cache = Path(folder, "cache")
        fork = adopted(options.vime, FORK, options.slime, CUTOFF, Path(folder, "vime"), "--profile", "slime-vime")
        run, deleted = syncbot(fork, cache, "runtime", "adopt"), ("--diff-filter=D", "--no-renames", ":!.syncbot")
        report = run.result
        print(
            f"adoption: {run.seconds:.0f} s with a cold cache,", dict(Counter(it["status"] for it in report["files"]))
        )
        print("edits undone:", sum(len(file["undone"]) for file in report["files"]))
        print("lines that go without being listed:", unlisted_lines(fork, report))
        print("files deleted:", len(git(fork, "diff", "--cached", "--name-only", *deleted).split()))
        print("gaps:", len(report["gaps"]), "files that name what goes:", len(report["dependents"]))
        print("new errors:", dict(Counter(it["path"] for it in report["findings"] if it["severity"] == "error")))
        git(fork, "commit", "--quiet", "--message", "Adopt the runtime")
        after = conflicts(fork, cache, TARGET)
        git(fork, "checkout", "--quiet", "HEAD^")
        before = conflicts(fork, cache, TARGET)
    unfollowed = {each["path"] for each in report["notices"] if "no longer follows" in each["reason"]}
    for title, found in (("hand port", before), ("on the runtime", after)):
        print(f"{title}: {found.total()} conflicts in {len(found)} files")
    print("of the hand port's, in files that no longer follow upstream:", sum(before[path] for path in unfollowed))
    for path in sorted(before | after) if options.verbose else ():
        print(f"  {before[path]:3} {after[path]:3}  {path}")


if __name__ == "__main__":
    main()

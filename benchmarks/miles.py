"""Replays a renamed fork's syncs with syncbot, beside word substitution plus diff3.

    python benchmarks/miles.py SLIME_CLONE MILES_CLONE [--last N] [--chained] [--without RESOLVER]... [--verbose]
    python benchmarks/miles.py SLIME_CLONE MILES_CLONE [--last N] [--chained] --table WINDOWS.tsv

A sync is a commit whose subject has "update code". Its upstream window is found by content: the upstream commits,
no later than the sync, that fit its parent and itself best. The fork also sends changes upstream, which can make a
parent fit late; with --chained, each window starts where the last one ended instead.

For each sync, syncbot adopts the parent with one rename and merges for real. One scorer, which shares no code with
syncbot, scores both results over the files that upstream changed. The totals of `syncbot rules replay` for the same
syncs stand beside them. With --table it merges nothing, and writes the windows for a scorer of any pair of forks.
"""

import argparse
import ast
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from harness import adopted, git, syncbot

from syncbot.git.runner import Git
from syncbot.learn.cutoff import Fitter
from syncbot.rules.ruleset import RuleSet
from syncbot.translate.translator import Translator

OLD_NAME, NEW_NAME = "slime", "miles"
RENAME = ("--rename", f"{OLD_NAME}={NEW_NAME}")
SYNCS = ("--first-parent", r"--grep=update code\b", "--since=2025-10-01", "--until=2026-02-01")
COLUMNS = ("files", "exact", "differs", "conflict", "blocks", "lost", "unparsable")
BASELINE, MERGE, REPLAY = "word substitution + diff3", "syncbot merge", "rules replay's own count"

Files = dict[str, bytes]


class Window(NamedTuple):
    old: str
    new: str
    before: str
    after: str


class Sides(NamedTuple):
    """The files that upstream changed, with names swapped, and the fork's versions of them."""

    paths: list[str]
    base: Files
    theirs: Files
    ours: Files
    committed: Files


def windows(upstream: Path, fork: Path, is_chained: bool) -> Iterator[Window]:
    rule = {"id": "name", "kind": "name", "reason": "The rename.", "from": OLD_NAME, "to": NEW_NAME}
    translator = Translator(RuleSet({"rename.yaml": json.dumps({"version": 1, "rules": [rule]}).encode()}))
    syncs = [row.split() for row in git(fork, "log", *SYNCS, "--reverse", "--format=%H %P %ct").decode().splitlines()]
    last_time = syncs[-1][-1]
    tip = git(upstream, "rev-list", "--first-parent", "-1", f"--before={last_time}", "HEAD").decode().strip()
    fitter = Fitter(Git(upstream), tip, translator)
    reached = None
    for after, before, *_, time in syncs:
        latest = git(upstream, "rev-list", "--first-parent", "-1", f"--before={time}", tip).decode().strip()
        old, new = (fitter.fit(Git(fork), commit, latest).commit for commit in (before, after))
        if is_chained and reached:
            old = reached
        if fitter.commits.index(old) < fitter.commits.index(new):
            reached = new
            yield Window(old, new, before, after)
        else:
            print(f"{after[:9]}  left out: its window is empty")


def write_table(found: list[Window], path: Path) -> None:
    heading = ("upstream_old", "upstream_new", "fork_before", "fork_after", "init_options")
    rows = [heading, *((*window, " ".join(RENAME)) for window in found)]
    path.write_text("".join("\t".join(row) + "\n" for row in rows))


def swapped(data: bytes) -> bytes:
    for case in () if b"\0" in data else (str.lower, str.title, str.upper):
        data = data.replace(case(OLD_NAME).encode(), case(NEW_NAME).encode())
    return data


def read(repository: Path, commit: str, paths: list[str]) -> Files:
    request = "".join(f"{commit}:{path}\n" for path in paths).encode()
    with tempfile.TemporaryFile() as answer:
        subprocess.run(["git", "-C", repository, "cat-file", "--batch"], input=request, stdout=answer, check=True)
        answer.seek(0)
        files = {}
        for path in paths:
            header = answer.readline().split()
            if header[-1].isdigit():
                files[path] = answer.read(int(header[-1]) + 1)[:-1]
    return files


def sides_of(upstream: Path, fork: Path, window: Window) -> Sides:
    changed = (
        git(upstream, "diff", "--name-only", "--no-renames", "-z", window.old, window.new).decode().split("\0")[:-1]
    )
    names = {path: swapped(path.encode()).decode() for path in changed}
    base, theirs = (
        {names[path]: swapped(data) for path, data in read(upstream, commit, changed).items()}
        for commit in (window.old, window.new)
    )
    paths = sorted(set(names.values()))
    return Sides(paths, base, theirs, read(fork, window.before, paths), read(fork, window.after, paths))


def substitution_and_diff3(sides: Sides, folder: Path) -> Files:
    """A file that the fork has not changed is copied, so that binaries come through."""
    result = dict(sides.theirs)
    for path in (path for path in sides.theirs.keys() & sides.ours.keys() if sides.ours[path] != sides.base.get(path)):
        inputs = {"ours": sides.ours[path], "base": sides.base.get(path, b""), "theirs": sides.theirs[path]}
        for name, data in inputs.items():
            (folder / name).write_bytes(data)
        merge = subprocess.run(["git", "merge-file", "--stdout", "--diff3", *inputs], cwd=folder, capture_output=True)
        is_binary = merge.returncode > 127
        result[path] = inputs["ours"] if is_binary else merge.stdout
    return result


def with_syncbot(
    options: argparse.Namespace, window: Window, paths: list[str], folder: Path
) -> tuple[Files, set[str], Any]:
    """The merged files, the paths in conflict, and the totals of `rules replay`."""
    without = [f"--without={name}" for name in options.without]
    past = ("--before", window.before, "--after", window.after)
    with tempfile.TemporaryDirectory(dir=folder) as name:
        checkout = adopted(options.fork, window.before, options.upstream, window.old, Path(name), *RENAME)
        replay = syncbot(checkout, folder / "cache", "rules", "replay", window.new, *past, *without).result
        report = syncbot(checkout, folder / "cache", "merge", window.new, *without).result
        files = {path: data for path in paths if (data := content(checkout / path)) is not None}
    return files, {file["path"] for file in report["files"] if file["status"] == "conflict"}, replay["totals"]


def content(path: Path) -> bytes | None:
    if path.is_symlink():
        return os.fsencode(path.readlink())
    return path.read_bytes() if path.is_file() else None


def text_lines(data: bytes | None) -> list[bytes]:
    return list(filter(None, map(bytes.strip, (data or b"").splitlines())))


def syntax_tree(data: bytes) -> str | None:
    try:
        return ast.dump(ast.parse(data))
    except (SyntaxError, ValueError):
        return None


def is_exact(path: str, result: bytes | None, committed: bytes | None) -> bool:
    if result is None or committed is None:
        return result == committed
    if text_lines(result) == text_lines(committed):
        return True
    return path.endswith(".py") and syntax_tree(result) is not None and syntax_tree(result) == syntax_tree(committed)


def score_file(path: str, result: bytes | None, sides: Sides, is_in_conflict: bool) -> Counter[str]:
    """A conflict with no markers, such as an edit against a deletion, counts as one block."""
    blocks = len(re.findall(rb"(?m)^<{7} ", result or b"")) or int(is_in_conflict)
    base, ours, theirs, committed = (
        set(text_lines(files.get(path))) for files in (sides.base, sides.ours, sides.theirs, sides.committed)
    )
    outcome = "conflict" if blocks else "exact" if is_exact(path, result, sides.committed.get(path)) else "differs"
    is_broken = path.endswith(".py") and not blocks and syntax_tree(result or b"") is None
    is_binary = b"\0" in sides.committed.get(path, b"")
    lost = set() if is_binary else (((ours | theirs) - base) & committed) - set(text_lines(result))
    return Counter({"files": 1, outcome: 1, "blocks": blocks, "lost": len(lost), "unparsable": int(is_broken)})


def brief(scores: Counter[str]) -> str:
    return ", ".join(f"{scores[column]} {column}" for column in ("exact", "blocks", "lost"))


def compare(options: argparse.Namespace, window: Window, folder: Path) -> dict[str, Counter[str]]:
    sides = sides_of(options.upstream, options.fork, window)
    plain = substitution_and_diff3(sides, folder)
    merged, conflicts, totals = with_syncbot(options, window, sides.paths, folder)
    scores = {BASELINE: Counter[str](), MERGE: Counter[str](), REPLAY: Counter(totals)}
    for path in sides.paths:
        first = score_file(path, plain.get(path), sides, is_in_conflict=False)
        second = score_file(path, merged.get(path), sides, path in conflicts)
        if second["lost"] or (options.verbose and first != second):
            print(f"    {path}: baseline {brief(first)}; syncbot {brief(second)}")
        scores[BASELINE].update(first)
        scores[MERGE].update(second)
    sync = f"{window.after[:9]}  {window.old[:9]}..{window.new[:9]}  {len(sides.paths):3} files"
    print(f"{sync}  baseline {brief(scores[BASELINE])}; syncbot {brief(scores[MERGE])}", flush=True)
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("upstream", type=lambda text: Path(text).resolve())
    parser.add_argument("fork", type=lambda text: Path(text).resolve())
    parser.add_argument("--last", type=int, default=0, metavar="N", help="replay only the last N syncs")
    parser.add_argument("--chained", action="store_true", help="start each window where the one before it ended")
    parser.add_argument("--without", action="append", default=[], metavar="RESOLVER", help="switch a resolver off")
    parser.add_argument("--verbose", action="store_true", help="list the files on which the two score differently")
    parser.add_argument("--table", type=Path, metavar="WINDOWS.tsv", help="only write the windows to this file")
    options = parser.parse_args()
    found = list(windows(options.upstream, options.fork, options.chained))[-options.last :]
    if options.table:
        write_table(found, options.table)
        return
    totals = {label: Counter[str]() for label in (BASELINE, MERGE, REPLAY)}
    with tempfile.TemporaryDirectory() as folder:
        for window in found:
            for label, scores in compare(options, window, Path(folder)).items():
                totals[label].update(scores)
    print(f"\n{f'{len(found)} syncs':<26}" + "".join(f"{column:>11}" for column in COLUMNS))
    for label, scores in totals.items():
        print(f"{label:<26}" + "".join(f"{scores[column]:>11}" for column in COLUMNS))
    is_met = len(found) >= 10 and totals[MERGE]["exact"] >= totals[BASELINE]["exact"] and not totals[MERGE]["lost"]
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()

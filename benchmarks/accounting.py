"""Measures the accounting: the wrong merges that it lets through, the right ones that it stops, and its cost.

    python benchmarks/accounting.py [CLONE]... [--seeds N] [--files N]

The generated edits and their oracle are those of the tests, with seeds that the tests do not use. From each clone it
takes the newest files that both parents of a merge had changed, that git merges cleanly and that were committed so.
"""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import count, islice, product
from pathlib import Path
from unittest import mock

from harness import git, syncbot

from syncbot.merge.accounting import gate
from syncbot.system.encoding import decode
from syncbot.text.language import is_binary
from tests.merge import test_every_change_counts as generated
from tests.repos import adopt

KINDS = ("Python", "Shell", "Requirements", "Module", "Unended", "Settings", "Page")
FIRST_SEED = 100
IDENTITY = {f"GIT_{role}_{key}": "benchmark" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}


def generated_edits(label: str, seeds: int) -> None:
    wrong = clean = 0
    for kind, seed in product(KINDS, islice(count(FIRST_SEED), seeds)):
        with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, XDG_CACHE_HOME=f"{folder}/cache"):
            outcome = generated.merge_generated(getattr(generated, kind)(), seed, Path(folder))
        wrong, clean = wrong + len(outcome.wrong), clean + outcome.clean
    print(f"{label}: {wrong} wrong among {clean} clean merges of {len(KINDS) * seeds * generated.FILES}", flush=True)


def edited(clone: Path, old: str, new: str) -> set[str]:
    return set(decode(git(clone, "diff", "--name-only", "--no-renames", "--diff-filter=M", "-z", old, new)).split("\0"))


def clean_merges(clone: Path, folder: Path) -> Iterator[tuple[str, str, list[bytes]]]:
    """The commit, the path, and the file in the base, in each parent and in the result."""
    for row in git(clone, "rev-list", "--merges", "--max-parents=2", "--parents", "HEAD").decode().splitlines():
        merge, ours, theirs = row.split()
        base = subprocess.run(["git", "-C", clone, "merge-base", ours, theirs], capture_output=True, text=True).stdout
        commits = (base.strip(), ours, theirs, merge)
        if not base or commits[0] in (ours, theirs):
            continue
        for path in sorted(edited(clone, commits[0], ours) & edited(clone, commits[0], theirs) - {""}):
            reads = (["git", "-C", clone, "cat-file", "blob", f"{commit}:{path}"] for commit in commits)
            texts = [subprocess.run(command, capture_output=True).stdout for command in reads]
            if not all(texts) or texts[1] == texts[2] or any(map(is_binary, texts)):
                continue
            for name, data in zip(("base", "ours", "theirs"), texts, strict=False):
                (folder / name).write_bytes(data)
            command = ["git", "merge-file", "--stdout", "ours", "base", "theirs"]
            if subprocess.run(command, cwd=folder, capture_output=True).stdout == texts[3]:
                yield merge, path, texts


def real_merges(clone: Path, most: int, folder: Path) -> None:
    files = stopped = 0
    for merge, path, texts in islice(clean_merges(clone, folder), most):
        *sources, result = map(decode, texts)
        faults = gate.faults_of(path, gate.Sources(*sources), result)
        files, stopped = files + 1, stopped + bool(faults)
        if faults:
            print(f"    {merge[:9]} {path}: {faults[0]}")
    print(f"{clone}: {stopped} of {files} clean merges are stopped", flush=True)


def conflicts_of_layout(number: int, folder: Path) -> None:
    base, ours, theirs = (
        {"a.py": "".join(f"def f{each}():\n    return {call}\n\n\n" for each in range(number))}
        for call in ("max(1,2)", "max(1, 2)", "max(1,3)")
    )
    upstream, fork = adopt(folder, base, ours)
    upstream.commit(theirs)
    run = syncbot(fork.root, folder / "cache", "merge")
    print(
        f"{number} conflicts of layout: {run.result['files'][0]['status']} in {run.processor_seconds:.1f} processor s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="*", type=Path)
    parser.add_argument("--seeds", type=int, default=2, metavar="N", help="rounds for each kind of generated file")
    parser.add_argument("--files", type=int, default=200, metavar="N", help="the most files from each clone")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, IDENTITY, XDG_CACHE_HOME=folder):
        generated_edits("generated edits", options.seeds)
        with mock.patch.object(gate, "unaccounted", return_value=[]):
            generated_edits("without the accounting", options.seeds)
        for number in (100, 400, 1600):
            conflicts_of_layout(number, Path(folder, str(number)))
        for clone in options.clones:
            real_merges(clone, options.files, Path(folder))


if __name__ == "__main__":
    main()

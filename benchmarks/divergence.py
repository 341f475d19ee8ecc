"""Counts the conflicts of a real sync after `divergence restore`, with none of its options and with more and more.

    python benchmarks/divergence.py UPSTREAM_CLONE FORK_CLONE COMMIT OLD..NEW [--exports] [OPTION OF INIT]...

COMMIT is the fork's commit before the sync. Each count is that of `merge --dry-run` on the committed result.
"""

import argparse
import ast
import tempfile
import warnings
from collections import Counter
from pathlib import Path

from harness import adopted, conflicts, git, syncbot

from syncbot.divergence.exporting import Exporter, NotExportableError
from syncbot.divergence.survey import Survey
from syncbot.fork.repository import Fork

ALSO = ("own-comment", "unproved", "stale", "rule")


def program(data: bytes) -> list[str]:
    """The lines of a module as Python prints it back, without docstrings and in any order."""
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(data)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            node.body = node.body[ast.get_docstring(node) is not None :]
        elif isinstance(node, ast.Import | ast.ImportFrom):
            node.names.sort(key=ast.dump)
    return sorted(ast.unparse(tree).splitlines())


def restore(checkout: Path, cache: Path, new: str, also: tuple[str, ...], before: Counter[str]) -> None:
    run = syncbot(checkout, cache, "divergence", "restore", "--until", new, *(f"--also={name}" for name in also))
    edits = run.result["restored"]
    unproved = {edit["path"] for edit in edits if not edit["proof"]}
    modules = {edit["path"] for edit in edits if edit["path"].endswith(".py")} - unproved
    changed = [
        p for p in modules if program(git(checkout, "show", f"HEAD:{p}")) != program((checkout / p).read_bytes())
    ]
    git(checkout, "commit", "--quiet", "--allow-empty", "--message", "Restore")
    after, plain = conflicts(checkout, cache, new), conflicts(checkout, cache, new, "all")
    git(checkout, "reset", "--quiet", "--hard", "HEAD~")
    print(f"restore {' '.join(f'--also {name}' for name in also)}: {run.processor_seconds:.0f} processor s")
    print(f"  {len(edits)} edits, {sum(not edit['proof'] for edit in edits)} of them without a proof")
    print(f"  {after.total()} conflicts; gone: {dict(before - after)}; new: {dict(after - before)}")
    print(f"  {plain.total()} without resolvers")
    print(f"  {len(changed)} of {len(modules)} proved modules changed; {len(run.result['findings'])} new findings")


def exports(checkout: Path) -> Counter[str]:
    """Each edit of the fork's own is exported by itself, onto the cutoff."""
    fork = Fork(checkout)
    survey = Survey(fork, fork.cutoff)
    exporter, outcomes = Exporter(survey), Counter[str]()
    for placed in (each for each in survey.select(())[0] if each.edit.kind == "own"):
        try:
            exporter.patch([placed])
            outcomes["exported"] += 1
        except NotExportableError as refusal:
            outcomes[f"{' '.join(str(refusal).split()[:2])} ..."] += 1
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("upstream", type=Path)
    parser.add_argument("fork", type=Path)
    parser.add_argument("commit")
    parser.add_argument("range", metavar="OLD..NEW")
    parser.add_argument("--exports", action="store_true", help="also try to export each edit")
    options, for_init = parser.parse_known_args()
    old, new = options.range.split("..")
    with tempfile.TemporaryDirectory() as folder:
        checkout = adopted(options.fork, options.commit, options.upstream, old, Path(folder, "fork"), *for_init)
        cache = Path(folder, "cache")
        for state in ("an empty", "a warm"):
            run = syncbot(checkout, cache, "divergence", "list", "--until", new)
            print(f"list with {state} cache: {run.processor_seconds:.0f} processor s")
        print("edits:", dict(Counter(edit["kind"] for edit in run.result["edits"]).most_common()))
        before = conflicts(checkout, cache, new)
        print(f"{before.total()} conflicts, {sum(edit['cost'] for edit in run.result['edits']):.0f} put down to edits")
        print(f"{conflicts(checkout, cache, new, 'all').total()} without resolvers")
        for number in range(len(ALSO) + 1):
            restore(checkout, cache, new, ALSO[:number], before)
        if options.exports:
            print("exports:", dict(exports(checkout)))


if __name__ == "__main__":
    main()

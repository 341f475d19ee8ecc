"""`syncbot init`: adopts a fork, or starts one from the runtime."""

from collections.abc import Iterator
from typing import Annotated

import typer

from syncbot.adoption.branch_choice import FollowedBranch
from syncbot.adoption.existing_fork import Adoption, adopt
from syncbot.adoption.new_fork import NewFork, start_fork
from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.fork.repository import HOME
from syncbot.learn.cutoff import Fit
from syncbot.ledgers.history import History
from syncbot.merge.runtime_bundle import FOLDER
from syncbot.text.wording import count, printable

_BRANCHES_LISTED = 3

app = typer.Typer()

_GUIDE = "If coding agents work in the fork, `syncbot guide >> AGENTS.md` gives them a short guide."


@app.command()
def init(
    upstream: Annotated[str, typer.Option(metavar="SRC", help="Give upstream's URL, or the path of a clone.")],
    at: Annotated[
        str | None,
        typer.Option(
            metavar="REV", help="Name the last upstream commit that the fork has. The default is the best fit."
        ),
    ] = None,
    branch: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Follow this branch. The default is the one that the fork came from."),
    ] = None,
    profile: Annotated[
        str | None, typer.Option(metavar="NAME", help="Start from these shipped rules and ledgers.")
    ] = None,
    rename: Annotated[
        list[str] | None,
        typer.Option(metavar="OLD=NEW", help="Give a name or module path that the fork changed. You can repeat it."),
    ] = None,
    runtime: Annotated[
        bool, typer.Option("--runtime", help="Start a new fork in an empty folder, from the runtime and upstream.")
    ] = False,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Write a fork's config, rules and ledgers, for you to commit."""
    if runtime:
        show(start_fork(repo, upstream, at, profile, rename or (), branch), output, _describe_new_fork)
    else:
        show(adopt(repo, upstream, at, profile, rename or (), branch), output, _describe)


def _describe_new_fork(fork: NewFork) -> Iterator[str]:
    files = count(len(fork.files), "file")
    yield f"Committed the runtime {fork.runtime} and {fork.upstream} at {fork.cutoff[:9]}: {files}."
    if fork.branch:
        yield from _describe_branch(fork.branch)
    yield from (f"Left out {path}: upstream's clone lacks its content." for path in fork.left_out)
    yield _GUIDE
    yield ""
    yield "Next:"
    yield f"  pip install -e '{FOLDER}[engine]'    # without a GPU: python {FOLDER}/install_cpu.py"
    yield f"  docker build -f {FOLDER}/Dockerfile .    # or an image instead"
    yield "  syncbot audit whole-tree"
    yield "  syncbot merge --dry-run"


def _describe(adoption: Adoption) -> Iterator[str]:
    rules = count(adoption.rules, "rule")
    yield f"Wrote {HOME}/ with {rules}. The cutoff is {adoption.cutoff[:9]} of {adoption.upstream}."
    if adoption.fit:
        yield from _describe_fit(adoption.fit)
    if adoption.branch:
        yield from _describe_branch(adoption.branch)
    yield _GUIDE
    yield ""
    yield "Next:"
    yield f"  git add {HOME} && git commit -m 'Adopt syncbot'"
    if not adoption.rules:
        yield "  syncbot rules learn"
    is_apart = adoption.branch and not adoption.branch.has_cutoff
    yield f"  syncbot merge --dry-run{f' {adoption.cutoff[:9]}..' if is_apart else ''}"


def _describe_branch(branch: FollowedBranch) -> Iterator[str]:
    kind = "branch" if branch.is_recorded else "default branch"
    name = printable(f" {branch.name}" if branch.name else "")
    yield f"The fork follows upstream's {kind}{name}: {branch.reason}."
    others = list(branch.passed_over.items())
    yield from (printable(f"  Not {other}: {why}.") for other, why in others[:_BRANCHES_LISTED])
    if others[_BRANCHES_LISTED:]:
        yield f"  Nor {len(others) - _BRANCHES_LISTED} more, which --format json lists."
    if others or not branch.has_cutoff:
        yield f"To follow another, remove {HOME}/ and run init again with --branch NAME."


def _describe_fit(fit: Fit) -> Iterator[str]:
    yield f"That is a proposal: it fits the fork's files best. Upstream has {count(fit.later, 'later commit')}."
    yield f"  {fit.subject}"
    if fit.ties:
        yield f"{count(len(fit.ties), 'later commit')}, up to {fit.ties[-1][:9]}, would fit as well."
    if fit.lacking:
        yield "The fork seems to lack these, although they come before it:"
        yield from (f"  {subject}" for subject in fit.lacking)
    yield f"No merge brings in what is before the cutoff. If it is too late, correct it in {History.FILE}."

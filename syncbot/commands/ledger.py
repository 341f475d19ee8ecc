"""`syncbot ledger`: checks the ledgers, lists what needs a decision, and records decisions."""

import shlex
import sys
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from syncbot.commands import ledger_add, ledger_edit
from syncbot.commands.audit_prs import LastOption, WindowArgument
from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, print_lines, show
from syncbot.commands.options import ByOption, GapOption, ReasonOption
from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork
from syncbot.formats.editing import write_atomically
from syncbot.git.locks import exclusive
from syncbot.system.encoding import encode
from syncbot.system.progress import step
from syncbot.text.wording import count, first_few, printable

if TYPE_CHECKING:
    from syncbot.formats.finding import Finding
    from syncbot.review.items import Item

app = typer.Typer(help="Check and change what the fork does on purpose.", no_args_is_help=True)
app.add_typer(ledger_add.app, name="add")
app.add_typer(ledger_edit.app, name="edit")

_FILES_NAMED = 5
_PRS_NAMED = 10


class ReviewFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    HTML = "html"


@app.command()
def check(
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Find ledger entries that are broken or out of date."""
    from syncbot.fork.state import ForkState
    from syncbot.review.checks import check_ledgers

    findings = check_ledgers(ForkState(Fork(repo)))
    fails = any(each.severity == "error" or (strict and each.severity == "warning") for each in findings)
    show({"findings": findings}, output, lambda _: _describe_findings(findings), fails)


def _describe_findings(findings: "list[Finding]") -> Iterator[str]:
    from syncbot.audit.output.text import finding_lines
    from syncbot.review.checks import LEDGER_FINDINGS

    yield from finding_lines(findings, LEDGER_FINDINGS)
    tally = Counter(each.severity for each in findings)
    yield f"Ledgers: {count(tally['error'], 'error')}, {count(tally['warning'], 'warning')}."


@app.command()
def review(
    span: WindowArgument = None,
    last: LastOption = None,
    interactive: Annotated[bool, typer.Option("--interactive", "-i", help="Decide the entries one at a time.")] = False,
    by: ByOption = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the page of --format html to this file.")
    ] = None,
    repo: RepoOption = HERE,
    output: Annotated[
        ReviewFormat, typer.Option("--format", help="With html, the output is one page with everything.")
    ] = ReviewFormat.TEXT,
) -> None:
    """List what needs a decision, and why. RANGE says which pull requests to look at."""
    from syncbot.audit.prs.audit import audit_prs
    from syncbot.audit.prs.coverage import covered_syncs
    from syncbot.fork.state import ForkState
    from syncbot.review.items import review_items

    if interactive and output is not ReviewFormat.TEXT:
        raise SyncbotError(f"--interactive cannot write {output}", "Give one of the two.")
    if out and output is not ReviewFormat.HTML:
        raise SyncbotError("--out is for the page", "Add --format html.")
    state = ForkState(Fork(repo))
    with step("Auditing"):
        has_prs = span or last or state.last_sync or output is ReviewFormat.HTML
        prs = audit_prs(state, *covered_syncs(state, span, last).spans) if has_prs else None
        items = review_items(state, prs)
    if output is ReviewFormat.HTML and prs:
        from syncbot.report.page import render_page

        with step("Auditing the whole tree"):
            _write_page(state.fork, render_page(state, items, prs), out)
    elif interactive:
        _ask_about(state.fork, items, by)
    else:
        unsettled = [pr.label for pr in prs.prs if pr.is_unsettled] if prs else []
        lines = [*_describe_items(items, repo), *_describe_unsettled(unsettled)]
        show({"items": items, "in_conflict": unsettled}, Format(output), lambda _: lines, bool(items or unsettled))


def _write_page(fork: Fork, page: str, out: Path | None) -> None:
    """A terminal gets the path of a file that git does not see, since the page is of no use there."""
    if out is None and not sys.stdout.isatty():
        typer.echo(page, nl=False)
        return
    file = out or fork.git.private_path("syncbot/review.html")
    write_atomically(file, page.encode())
    print_lines([f"Wrote {file}."])


def _item_lines(item: "Item") -> Iterator[str]:
    yield printable(f"{item.kind} {item.id}: {item.title}")
    yield from (printable(f"    {line}") for line in (*item.why, *item.facts))
    if unnamed := [path for path in item.files if not any(path in text for text in (item.id, *item.why))]:
        title = "files" if unnamed == item.files else "other files"
        yield printable(f"    {title}: {first_few(unnamed, _FILES_NAMED)}")


def _describe_items(items: "list[Item]", repo: Path) -> Iterator[str]:
    if not items:
        yield "Nothing needs a decision."
        return
    place = "" if repo == HERE else f" {shlex.quote(f'--repo={repo}')}"
    for item in items:
        yield from (*_item_lines(item), f"    {item.command}{place}", "")
    yield f"{count(len(items), 'decision')} to make. Run each command with your reason for TEXT, or:"
    yield f"  syncbot ledger review --interactive{place}"
    for kind, choices in {item.kind: list(item.commands) for item in items if len(item.commands) > 1}.items():
        named = (f"{choice} --gap ID" if choice == "waiting-on-gap" else choice for choice in choices)
        yield f"Choices for {kind}: {', '.join(named)}"


def _describe_unsettled(labels: list[str]) -> Iterator[str]:
    if labels:
        yield f"In conflict, and so not asked about yet: {first_few(labels, _PRS_NAMED)}. See `syncbot conflicts`."


def _ask_about(fork: Fork, items: "list[Item]", by: str | None) -> None:
    """Each decision is written at once, so that leaving early loses none."""
    from syncbot.fork.state import ForkState
    from syncbot.review.deciding import decide
    from syncbot.review.kind import Ruling
    from syncbot.review.sign_off import SignOff

    decided = 0
    for number, item in enumerate(items, 1):
        print_lines(["", f"({number} of {len(items)})", *_item_lines(item)])
        choice = _choose([*fork.config.offered(item.choices), "skip", "quit"])
        if choice == "quit":
            break
        if choice == "skip":
            continue
        gap = typer.prompt("Gap") if choice == "waiting-on-gap" else None
        try:
            ruling = Ruling(item.id, choice, SignOff.today(fork, typer.prompt("Reason"), by), gap)
            with exclusive(fork.git):
                print_lines(decide(ForkState(fork), ruling, item.kind).back.lines())
            decided += 1
        except SyncbotError as error:
            print_lines([f"Not recorded: {error}"])
    print_lines([f"Recorded {count(decided, 'decision')}; {len(items) - decided} left."])


def _choose(choices: list[str]) -> str:
    """Takes the start of a choice, if only one has it."""
    while True:
        answer = typer.prompt(", ".join(choices), default="skip").strip()
        fitting = [choice for choice in choices if choice.startswith(answer)]
        if len(fitting) == 1:
            return fitting[0]


@app.command()
def diff(
    pr: Annotated[str, typer.Argument(help="Name one of upstream's pull requests, or a commit.")],
    todo: Annotated[bool, typer.Option("--todo", help="Show only the files that are on the to-do list.")] = False,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Print what an upstream pull request changed, translated, as a patch for `git apply`."""
    from syncbot.fork.state import ForkState
    from syncbot.review.pr_diff import named_diff

    result = named_diff(ForkState(Fork(repo)), pr, only_todo=todo)
    if output is Format.TEXT and not sys.stdout.isatty():
        typer.echo(encode(result.diff) if hasattr(sys.stdout, "buffer") else result.diff, nl=False, color=True)
    else:
        show(result, output, lambda _: result.diff.removesuffix("\n").split("\n"))


@app.command("decide")
def decide_entry(
    entry: Annotated[str, typer.Argument(help="Name a gap, an approval, a pull request, a rule or a path.")],
    choice: Annotated[str, typer.Argument(help="Give one of the choices that `ledger review` lists.")],
    reason: ReasonOption,
    gap: GapOption = None,
    by: ByOption = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Record a decision about one entry."""
    from syncbot.fork.state import ForkState
    from syncbot.review.deciding import decide
    from syncbot.review.kind import Ruling
    from syncbot.review.sign_off import SignOff

    fork = Fork(repo)
    with exclusive(fork.git):
        result = decide(ForkState(fork), Ruling(entry, choice, SignOff.today(fork, reason, by), gap))
    show(result, output, lambda _: [f"Recorded {entry} as {choice} in {result.ledger}.", *result.back.lines()])

"""`syncbot status`: where the fork stands."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Annotated

import typer

from syncbot.audit.prs.todo import Todo
from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.fork.repository import Fork
from syncbot.formats.finding import commit_label
from syncbot.report.backlog import Waiting, WaitingState
from syncbot.report.status import ForkStatus, fork_status
from syncbot.text.wording import count, excerpt, first_few

app = typer.Typer()

_SHOWN = 10
_NAMED = 3
_STATES: dict[WaitingState, str] = {
    "clean": "clean",
    "needs": "in need of earlier ones",
    "conflicts": "that may conflict with the fork",
    "present": "already in the fork",
    "kept-out": "kept out by the rules",
    "waiting-on-gap": "waiting on a gap",
    "excluded": "excluded",
}


@app.command()
def status(
    everything: Annotated[
        bool, typer.Option("--all", help=f"List every pull request, and not the first {_SHOWN}.")
    ] = False,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Show the cutoff, the pull requests that wait or are left to port, a merge in progress and the last verify."""
    result = fork_status(Fork(repo))
    describe = partial(_describe, most=None if everything else _SHOWN)
    show(result, output, describe, needs_a_person=bool(result.merge and result.merge.blockers))


def _outlook(row: Waiting) -> str:
    if row.state in ("excluded", "waiting-on-gap"):
        return f"{f'waits on {row.gap}' if row.state == 'waiting-on-gap' else 'excluded'}: {excerpt(row.reason or '')}"
    if row.undoes:
        return f"undoes {first_few(row.needs, _NAMED)}, which the fork lacks"
    parts = [f"needs {first_few(row.needs, _NAMED)}"] if row.needs else []
    parts += [f"may conflict with the fork in {first_few(row.conflicts, 1)}"] if row.conflicts else []
    return "; ".join(parts) or _STATES[row.state]


def _rows(rows: list[Waiting], most: int | None) -> Iterator[str]:
    for row in rows[:most]:
        yield f"  {commit_label(row.commit, row.pr)}  {row.date}  {excerpt(row.title)}  [{_outlook(row)}]"
    if more := len(rows) - len(rows[:most]):
        states = Counter(row.state for row in rows)
        yield f"  and {more} later ones, which --all lists"
        yield f"  In all: {', '.join(f'{states[name]} {words}' for name, words in _STATES.items() if states[name])}"


def _todo_rows(todos: list[Todo], most: int | None) -> Iterator[str]:
    yield f"To port by hand, or dismiss: {len(todos)}"
    for todo in todos[:most]:
        kept_out = f"{', '.join(todo.rules)} kept out {first_few(todo.paths, 1)}"
        yield f"  {todo.label}  {excerpt(todo.title)}  [{kept_out}]"
    if more := len(todos) - len(todos[:most]):
        yield f"  and {more} later ones, which --all lists"
    yield f"  For upstream's diff: syncbot ledger diff {todos[0].pr or todos[0].commit[:12]} --todo"


def _worth_picking(rows: list[Waiting]) -> list[Waiting]:
    labels = {commit_label(row.commit, row.pr) for row in rows}
    return [row for row in rows if row.state != "present" and (not row.undoes or labels.intersection(row.needs))]


def _describe(status: ForkStatus, most: int | None) -> Iterator[str]:
    yield f"Cutoff: {status.upstream} {status.cutoff[:9]}"
    if status.waiting:
        yield f"Waiting: {count(len(status.waiting), 'upstream commit')}, up to {status.tip[:9]}"
    elif status.cutoff != status.tip:
        yield "Waiting: nothing that was not picked; a merge moves the cutoff past the picks"
    else:
        yield "Waiting: nothing; the fork is up to date"
    yield from _rows(status.waiting, most)
    offered = [row for row in status.left_out if row.reason is None]
    if offered:
        yield f"Left out earlier, and ready to pick now: {len(offered)}"
        yield from _rows(offered, most)
    if blocked := [row for row in status.left_out if row.reason is not None]:
        yield f"Left out: {len(blocked)}"
        yield from _rows(sorted(blocked, key=lambda row: row.state == "excluded"), most)
    if any(row.conflicts for row in (*status.waiting[:most], *offered[:most])):
        yield "Conflicts are a forecast, made without the resolvers. To be sure: syncbot pick NUMBER --dry-run"
    yield from _todo_rows(status.todo, most) if status.todo else ()
    yield f"Open gaps: {len(status.gaps) or 'none'}"
    width = max((len(gap.id) for gap in status.gaps), default=0)
    yield from (f"  {gap.id:<{width}}  {gap.status:<7}  {' '.join(gap.capability.split())}" for gap in status.gaps)
    yield from (f"Back in the audit: {each.sentence}" for each in status.back)
    verified = status.verify
    ran_on = f" on {verified.run.commit[:9]}" if verified.run and not verified.why else ""
    yield f"Verify: {verified.status}{ran_on}{f', as {verified.why}' if verified.why else ''}"
    if status.rules_update:
        yield "This syncbot ships newer rules. See what they change: syncbot rules update --dry-run"
    if status.due:
        yield f"Shipped ledger entries are due: {first_few(status.due, _NAMED)}. See: syncbot rules update --dry-run"
    if merge := status.merge:
        state = "interrupted" if merge.interrupted else "in progress"
        yield f"{merge.command.title()} {state}: {merge.old[:9]}..{merge.new[:9]}"
        yield from (f"  {blocker}" for blocker in merge.blockers)
        yield f"Next: syncbot {merge.command} --continue, or syncbot {merge.command} --abort"
    elif ready := _worth_picking(offered):
        yield f"Next: syncbot pick {' '.join(str(row.pr or row.commit[:12]) for row in ready)}"
    elif status.cutoff != status.tip:
        yield "Next: syncbot merge --dry-run"
    elif verified.status != "passed":
        yield "Next: syncbot verify"

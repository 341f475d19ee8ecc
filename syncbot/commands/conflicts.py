"""`syncbot conflicts`: what is left of the merge in progress."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.conflicts.listing import ConflictList, OpenConflict, list_conflicts
from syncbot.fork.repository import Fork
from syncbot.text.wording import count, excerpt, first_few, printable

app = typer.Typer()

KindOption = Annotated[
    list[str] | None,
    typer.Option("--kind", metavar="KIND", help="Choose only conflicts of this kind or shape. You can repeat it."),
]
_NAMED = 3
_LINES_OF_A_FILE = 20


@app.command()
def conflicts(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="ID|PATH", help="Show these in full, and no others.")
    ] = None,
    kinds: KindOption = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show each conflict in full.")] = False,
    no_checks: Annotated[
        bool, typer.Option("--no-checks", help="Do not try each side with the fast checks, which takes seconds.")
    ] = False,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """List the conflicts that are left, each under an id that holds until the merge ends."""
    is_full = verbose or bool(names)
    with_checks = not no_checks and (is_full or output is Format.JSON)
    result = list_conflicts(Fork(repo), names or (), kinds or (), with_checks=with_checks)
    describe = partial(_describe, is_full=is_full, is_all=not names and not kinds)
    show(result, output, describe, needs_a_person=bool(result.conflicts or result.blockers))


def _describe(result: ConflictList, *, is_full: bool, is_all: bool) -> Iterator[str]:
    if result.command is None:
        yield "No merge is in progress."
        return
    for conflict in result.conflicts:
        yield _heading(conflict)
        yield from (*_in_full(conflict), "") if is_full else ()
    yield from result.blockers
    if result.conflicts:
        yield from [f"Not checked: {result.unchecked}"] if is_full and result.unchecked else ()
        yield f"{count(len(result.conflicts), 'conflict')}{' left' if is_all else ''}."
        first = result.conflicts[0].id
        yield (
            f"Next: syncbot resolve {first} --take SIDE, or --from FILE"
            if is_full
            else f"Next: syncbot conflicts {first}"
        )
    else:
        yield f"No {'' if is_all else 'such '}conflict is left."
        yield f"Next: syncbot {result.command} --continue" if is_all else "Next: syncbot conflicts"


def _heading(conflict: OpenConflict) -> str:
    place = printable(f"{conflict.path}{f':{conflict.line}' if conflict.line else ''}")
    parts = [conflict.id, place, conflict.shape if conflict.line else conflict.kind]
    parts += [f"in {excerpt(conflict.where)}"] if conflict.where else []
    labels = [commit.label for commit in conflict.upstream_commits]
    return "  ".join([*parts, *([f"from {first_few(labels, _NAMED)}"] if labels else [])])


def _in_full(conflict: OpenConflict) -> Iterator[str]:
    facts = [("note", conflict.message)]
    facts += (("upstream", f"{commit.label} {commit.title}") for commit in conflict.upstream_commits)
    facts += (("builds on", f"{label}, which the fork does not have") for label in conflict.builds_on)
    facts += (("fork", commit) for commit in conflict.fork_commits)
    facts += [("ledger", conflict.ledger or ""), ("moved to", conflict.moved_to or "")]
    facts += dict.fromkeys(("rule", f"{each.rule}: {excerpt(each.reason)}") for each in conflict.rules)
    facts += ((f"with {side}", f"{it.check}: {it.message}") for side, found in conflict.errors.items() for it in found)
    yield from (f"  {name:<11}  {' '.join(text.split())}" for name, text in facts if text)
    texts = {"ours": conflict.ours, "base": conflict.base, "theirs": conflict.theirs}
    if conflict.upstream and conflict.upstream.theirs not in (None, conflict.theirs):
        texts["theirs, as upstream wrote it"] = conflict.upstream.theirs
    texts |= {"suggestion": conflict.suggestion} if conflict.suggestion is not None else {}
    for name, text in texts.items():
        text_lines = (text or "").splitlines()
        shown = text_lines if conflict.line else text_lines[:_LINES_OF_A_FILE]
        yield f"  {name}:{' no such text file' if text is None else '' if text else ' nothing'}"
        yield from (f"    {line}" for line in shown)
        yield from [f"    and {count(more, 'more line')}"] if (more := len(text_lines) - len(shown)) else ()

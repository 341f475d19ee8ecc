"""`syncbot ledger edit`: changes an entry that exists."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork
from syncbot.git.locks import exclusive
from syncbot.ledgers.fields import require_own_words
from syncbot.ledgers.gaps import GapStatus

if TYPE_CHECKING:
    from syncbot.review.gap_editing import EditedGap

app = typer.Typer(help="Change an entry of a ledger.", no_args_is_help=True)

_Values = list[str] | None


def _adding(name: str, metavar: str, what: str) -> Any:
    return typer.Option(f"--add-{name}", f"--{name}", metavar=metavar, help=f"Add {what}.")


def _removing(name: str, metavar: str, what: str) -> Any:
    return typer.Option(f"--remove-{name}", metavar=metavar, help=f"Remove {what}.")


@app.command()
def gap(
    gap_id: Annotated[str, typer.Argument(metavar="ID", help="Name the gap or sub-item.")],
    title: Annotated[
        str | None,
        typer.Option("--title", "--capability", metavar="TEXT", help="Say what upstream can do and the fork cannot."),
    ] = None,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", callback=require_own_words, help="Say why the fork lacks it.")
    ] = None,
    status: Annotated[GapStatus | None, typer.Option(help="Say where it stands.")] = None,
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="Say when this was true.")] = None,
    add_flag: Annotated[_Values, _adding("flag", "NAME", "a flag that it blocks")] = None,
    remove_flag: Annotated[_Values, _removing("flag", "NAME", "a flag")] = None,
    add_test: Annotated[_Values, _adding("test", "PATTERN", "a test that it keeps out of CI")] = None,
    remove_test: Annotated[_Values, _removing("test", "PATTERN", "a test")] = None,
    add_path: Annotated[_Values, _adding("path", "PATTERN", "another file that waits on it")] = None,
    remove_path: Annotated[_Values, _removing("path", "PATTERN", "a path")] = None,
    add_evidence: Annotated[_Values, _adding("evidence", "TEXT", "something that shows that it exists")] = None,
    remove_evidence: Annotated[_Values, _removing("evidence", "TEXT", "a piece of evidence")] = None,
    add_patch: Annotated[_Values, _adding("patch", "NAME", "an engine patch that provides the capability")] = None,
    remove_patch: Annotated[_Values, _removing("patch", "NAME", "an engine patch")] = None,
    add_engine_pr: Annotated[_Values, _adding("engine-pr", "PR", "a pull request to the engine")] = None,
    remove_engine_pr: Annotated[_Values, _removing("engine-pr", "PR", "a pull request to the engine")] = None,
    add_look_for: Annotated[_Values, _adding("look-for", "GLOB", "a name to watch the engine for")] = None,
    remove_look_for: Annotated[_Values, _removing("look-for", "GLOB", "a name that the engine is watched for")] = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Change a feature gap. Options that add or remove may be repeated, and an empty TEXT or DATE clears its key."""
    from syncbot.fork.state import ForkState
    from syncbot.review.gap_editing import ListEdit, edit_gap

    given = {"capability": title, "reason": reason, "status": status, "as_of": as_of}
    pairs = {
        "flags": (add_flag, remove_flag),
        "tests": (add_test, remove_test),
        "paths": (add_path, remove_path),
        "evidence": (add_evidence, remove_evidence),
        "patches": (add_patch, remove_patch),
        "engine_prs": (add_engine_pr, remove_engine_pr),
        "look_for": (add_look_for, remove_look_for),
    }
    texts = {key: text for key, text in given.items() if text is not None}
    lists = {key: ListEdit(add or (), remove or ()) for key, (add, remove) in pairs.items() if add or remove}
    if not (texts or lists):
        raise SyncbotError("nothing to change was given", "Add an option, such as --title, --status or --add-test.")
    fork = Fork(repo)
    with exclusive(fork.git):
        edited = edit_gap(ForkState(fork), gap_id, texts, lists)
    show(edited, output, _describe)


def _describe(edited: "EditedGap") -> Iterator[str]:
    if not edited.changed:
        yield f"{edited.entry.id} is like that already."
        return
    yield f"Changed {', '.join(edited.changed)} of {edited.entry.id} in {edited.ledger}."
    yield from edited.back.lines()

"""`syncbot resolve`: answers conflicts."""

import sys
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.commands.conflicts import KindOption
from syncbot.commands.merge_details import describe_dropped, describe_findings
from syncbot.conflicts.program import AnsweringProgram, resolve_with
from syncbot.conflicts.resolving import ResolveReport
from syncbot.conflicts.resolving import resolve as resolve_by_hand
from syncbot.conflicts.sharing import SharedAnswers, share_answers
from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork
from syncbot.ledgers.fields import require_own_words
from syncbot.system.encoding import decode
from syncbot.text.wording import count, first_few

app = typer.Typer()

_DEFAULTS = AnsweringProgram("")
_NAMED = 5


class TakeChoice(StrEnum):
    OURS = "ours"
    THEIRS = "theirs"
    BOTH = "both"
    SUGGESTION = "suggestion"


@app.command()
def resolve(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="ID|PATH", help="Name conflicts, or their files or folders.")
    ] = None,
    take: Annotated[
        TakeChoice | None, typer.Option(help="Take one side, both in that order, or the suggestion.")
    ] = None,
    source: Annotated[
        Path | None,
        typer.Option(
            "--from",
            metavar="FILE",
            help="Replace an id's block, or a path's file, with this text. - is standard input.",
        ),
    ] = None,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", callback=require_own_words, help="Say why, for the pull request.")
    ] = None,
    kinds: KindOption = None,
    command: Annotated[
        str | None,
        typer.Option("--with", metavar="COMMAND", help="Ask this program, and keep the answers that pass the checks."),
    ] = None,
    tries: Annotated[
        int, typer.Option(min=1, max=20, metavar="N", help="Ask the program at most N times for each conflict.")
    ] = _DEFAULTS.tries,
    timeout: Annotated[
        int, typer.Option(min=1, metavar="SECONDS", help="Limit each try of the program to this time.")
    ] = _DEFAULTS.seconds,
    share: Annotated[
        bool, typer.Option("--share", help="Write the remembered answers where you can commit them.")
    ] = False,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Answer conflicts, record who did and why, and stage each file once it is whole."""
    ways = {"--take": take, "--from": source, "--with": command, "--share": share or None}
    given = [name for name, value in ways.items() if value is not None]
    if len(given) != 1:
        cause = f"{' and '.join(given)} do not go together" if given else "no answer is given"
        raise SyncbotError(cause, "Give one of --take, --from, --with and --share.")
    if (reason is not None and (share or command is not None)) or (share and (names or kinds)):
        raise SyncbotError(f"{given[0]} takes no {'conflicts' if reason is None else '--reason'}", "Leave that out.")
    if share:
        show(share_answers(Fork(repo)), output, _describe_shared)
        return
    if command is not None:
        report = resolve_with(Fork(repo), AnsweringProgram(command, tries, timeout), names or (), kinds or ())
    elif not names and not kinds:
        raise SyncbotError("no conflict is named", "Give an id, a path or --kind. `syncbot conflicts` lists them.")
    else:
        text = decode(b"" if source is None else sys.stdin.buffer.read() if str(source) == "-" else source.read_bytes())
        report = resolve_by_hand(
            Fork(repo), names or (), kinds or (), take=take.value if take else None, text=text, reason=reason
        )
    show(report, output, _describe, report.needs_a_person)


def _describe(report: ResolveReport) -> Iterator[str]:
    staged = f", and staged {first_few(report.staged, _NAMED)}" if report.staged else ""
    yield f"Answered {count(len(report.answered), 'conflict')}{staged}."
    if report.unanswered:
        yield from ("", "No answer was kept for:")
        yield from (f"  {each.id}  {each.path}  {each.why}" for each in report.unanswered)
    yield from describe_dropped(report.dropped, _NAMED)
    yield from describe_findings(report.errors)
    if report.unchecked:
        yield f"The fast checks could not be run: {report.unchecked}"
    yield ""
    if report.errors:
        yield "Mend the errors, and `git add` those files."
    yield f"{count(report.left, 'conflict')} left." if report.left else "No conflict is left."
    yield "Next: syncbot conflicts" if report.left else f"Next: syncbot {report.command} --continue"


def _describe_shared(shared: SharedAnswers) -> Iterator[str]:
    if shared.paths:
        yield f"Wrote the answers for {first_few(shared.paths, _NAMED)} to {shared.folder}/."
    else:
        yield "This clone remembers no answer for what waits upstream."
    if shared.removed:
        yield f"Removed {count(shared.removed, 'shared answer')} that no merge can use any longer."
    if shared.paths or shared.removed:
        yield f"Next: git add {shared.folder}"

"""The `syncbot` command: the table of verbs and the one error handler. A verb's code is imported only when it runs."""

import atexit
import gc
import os
import sys
from importlib import import_module
from itertools import pairwise
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from syncbot.commands.common import BAD_INPUT, OWN_FAULT, print_json
from syncbot.commands.engine_help import is_in_a_fork_without_engine, with_help_for_this_fork
from syncbot.commands.help_text import with_plain_help
from syncbot.errors import SyncbotError
from syncbot.git.runner import without_credentials
from syncbot.text.wording import is_about_engines, printable

# Each is a module of syncbot.commands with a Typer `app`: one command, or a group of them.
VERBS = {
    "demo": "Try a whole sync on a small made-up fork.",
    "init": "Set syncbot up in a fork, or start a new fork.",
    "status": "Show where the fork stands and what to do next.",
    "merge": "Translate upstream's new commits and merge them in.",
    "pick": "Port single pull requests, a commit for each.",
    "conflicts": "List the conflicts that are left, with all that deciding them takes.",
    "resolve": "Answer conflicts, or have a program answer them.",
    "translate": "Write upstream to a folder, as the rules translate it.",
    "explain": "Say where a file or a line of the fork comes from.",
    "audit": "Find faults, and differences that nothing explains.",
    "divergence": "List the fork's own edits, and take needless ones back.",
    "verify": "Run every check that a commit must pass.",
    "report": "Write the pull request of a sync, or the review page.",
    "ledger": "Check and record what the fork does on purpose.",
    "ci": "Generate CI pipelines.",
    "rules": "Test the rules, update them, or learn them from the fork.",
    "engine": "Move to another release of the engine, or record what one has.",
    "runtime": "Move a fork that was ported by hand onto the runtime.",
    "guide": "Print a short guide for coding agents that work in the fork.",
    "schema": "Print a file format's JSON Schema, for editors.",
}
_GROUPS = ("audit", "divergence", "report", "ledger", "ci", "rules", "engine", "runtime")
_SHARED_OPTIONS = ("--repo", "--format")


class _Verbs(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(VERBS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in VERBS:
            return None
        verb: typer.Typer = import_module(f"syncbot.commands.{cmd_name}").app
        holder = typer.Typer(add_completion=False, rich_markup_mode=None)
        holder.add_typer(verb, name=cmd_name if cmd_name in _GROUPS else None)
        command = with_plain_help(typer.main.get_group(holder).commands[cmd_name])
        return command if is_about_engines(VERBS[cmd_name]) else with_help_for_this_fork(command)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """From the table, so that --help imports no verb."""
        shows_all = not is_in_a_fork_without_engine()
        with formatter.section("Commands"):
            formatter.write_dl(
                [(verb, text) for verb, text in VERBS.items() if shows_all or not is_about_engines(text)]
            )


app = typer.Typer(cls=_Verbs, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        typer.echo(f"syncbot {version('syncbot')}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Keep a renamed or ported fork in step with its upstream.

    The exit status is 0 when nothing needs a person, and 1 when there are conflicts, errors or stale files.
    It is 2 when the input was wrong and nothing was changed, and 3 when syncbot itself failed.
    """


def _shared_options_last(arguments: list[str]) -> list[str]:
    """Let --repo and --format stand before the verb as well, as git's -C does."""
    leading = 0
    while leading < len(arguments) and arguments[leading].partition("=")[0] in _SHARED_OPTIONS:
        leading += 1 if "=" in arguments[leading] else 2
    return arguments[leading:] + arguments[:leading]


def _report(error: SyncbotError, arguments: list[str]) -> None:
    message, fix = without_credentials(error.message), without_credentials(error.fix)
    typer.echo(printable(f"error: {message}\nfix: {fix}", keep_layout=True), err=True)
    if "--format=json" in arguments or ("--format", "json") in pairwise(arguments):
        print_json({"error": {"message": message, "fix": fix, "file": error.file, "line": error.line}})


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":  # paths from git are read as UTF-8, and must reach the disk so
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    gc.set_threshold(200_000, 50, 100)  # syntax trees are millions of objects, and collecting often doubles the time
    atexit.register(gc.freeze)  # or Python would collect them all as it exits, for up to a second
    arguments = _shared_options_last(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a locale that cannot write a path must not stop the command
            stream.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="syncbot")
    except SyncbotError as error:
        _report(error, arguments)
        sys.exit(BAD_INPUT)
    except OSError as error:
        cause = f"{os.fsdecode(error.filename)}: {error.strerror}" if error.filename else str(error)
        _report(SyncbotError(cause, "Check the path, its permissions and the free space, then try again."), arguments)
        sys.exit(BAD_INPUT)
    except (SystemExit, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in a compiled library is no `Exception`
        from syncbot.commands.crash import describe_crash

        _report(describe_crash(error, arguments), arguments)
        sys.exit(OWN_FAULT)

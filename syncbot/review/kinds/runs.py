"""Records the runs of CI."""

import datetime
from typing import Annotated

from typer import Argument, Option

from syncbot.errors import SyncbotError
from syncbot.fork.state import ForkState
from syncbot.ledgers.runs import Run, RunResult, Runs
from syncbot.review.kind import LedgerKind, NewEntry


def _add(
    state: ForkState,
    suite: Annotated[str, Argument(help="Name the suite that ran.")],
    result: Annotated[RunResult, Argument(help="Say how it ended.")],
    image: Annotated[str, Option(metavar="DIGEST", help="Give the image's sha256 digest, or `none`.")],
    commit: Annotated[str, Option(metavar="REV", help="Name the fork's commit that it ran on.")] = "HEAD",
    url: Annotated[str | None, Option("--url", metavar="URL", help="Give the address of its page.")] = None,
) -> NewEntry:
    """Record a CI run, for the pull request's validation."""
    resolved = state.fork.git.resolve(commit)
    if resolved is None:
        raise SyncbotError(f"the fork has no commit {commit}", "Fetch it, or correct --commit.")
    today = datetime.date.today().isoformat()
    return NewEntry("runs", Run(suite=suite, result=result, commit=resolved, image=image, url=url, date=today))


KIND = LedgerKind(Runs, add={"run": _add})

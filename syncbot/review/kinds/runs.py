"""Recorded CI runs. A run counts only for the commit and the image that it ran on."""

import datetime
import re
from typing import Annotated, Literal

from typer import Argument, Option

from syncbot.errors import InvalidValueError, SyncbotError
from syncbot.fork.state import ForkState
from syncbot.formats.documents import Record
from syncbot.ledgers.ledger import Ledger
from syncbot.review.kind import LedgerKind, NewEntry
from syncbot.rules.fields import NonEmptyText

NO_IMAGE = "none"

RunResult = Literal["passed", "failed", "pending"]


def image_digest(image: str) -> str:
    """The part of an image's name that cannot move."""
    digest = image.rpartition("@")[2]
    if digest != NO_IMAGE and not re.fullmatch(r"sha256:[0-9a-f]{64}", digest):
        raise InvalidValueError(
            f"`{image}` has no digest, and a tag can move",
            f"Give `sha256:` with all 64 digits, or `{NO_IMAGE}` for a run outside any image.",
        )
    return digest


class Run(Record, kw_only=True):
    suite: NonEmptyText
    result: RunResult
    commit: NonEmptyText
    """The fork's commit."""
    image: NonEmptyText
    url: str | None = None
    date: str | None = None

    def __post_init__(self) -> None:
        image_digest(self.image)
        if not re.fullmatch(r"[0-9a-f]{7,64}", self.commit):
            raise InvalidValueError(f"`{self.commit}` is no commit id, and a name can move", "Give the id.")


class Runs(Ledger, kw_only=True):
    FILE = ".syncbot/ledgers/runs.yaml"
    ORDER = 90

    runs: list[Run] = []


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

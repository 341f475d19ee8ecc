"""Recorded runs of CI and of `verify`. A run counts only for the commit and the image that it ran on."""

import re
from typing import Literal

from syncbot.errors import InvalidValueError
from syncbot.formats.documents import Record
from syncbot.ledgers.ledger import Ledger
from syncbot.rules.fields import NonEmptyText

NO_IMAGE = "none"
VERIFY_SUITE = "syncbot verify"
"""The suite under which `verify` records its runs. Upstream may well have a suite called plain `verify`."""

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

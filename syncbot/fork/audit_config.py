"""The `audit:` section of the config."""

import re

from syncbot.errors import InvalidValueError
from syncbot.formats.documents import Record
from syncbot.formats.finding import Severity


class Idiom(Record, kw_only=True):
    """Text that is known to be wrong in this fork, wherever it comes from."""

    pattern: str
    """A regular expression, matched within a line."""
    reason: str
    replacement: str | None = None
    """What `--fix` puts in its place. Give it only when it is right everywhere."""
    severity: Severity = "error"

    def __post_init__(self) -> None:
        try:
            re.compile(self.pattern)
        except re.error as error:
            raise InvalidValueError(f"`pattern` is no regular expression: {error}", "Correct it.") from None


class AuditConfig(Record, kw_only=True):
    """What the audit needs to know of the two projects."""

    engine_words: list[str] = []
    """Parts of words, in any case, that mark text as written for an engine. Rewriting such text is no omission."""
    idioms: list[Idiom] = []
    copied_folders: dict[str, str] = {}
    """Folders that the documentation build fills, by name, each with the folder that it copies. Links may go there."""
    skip_paths: list[str] = []
    """Files on which nothing is reported, as gitignore patterns."""
    skip_checks: list[str] = []

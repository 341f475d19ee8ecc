"""The `verify:` section of the config."""

from typing import Annotated

from msgspec import Meta

from syncbot.errors import InvalidValueError
from syncbot.formats.documents import Record
from syncbot.ledgers.fields import check_id
from syncbot.rules.fields import NonEmptyText


class ForkCommand(Record, kw_only=True):
    """One of the fork's own checks, such as its linter or its CPU tests."""

    name: Annotated[str, Meta(max_length=64)]
    run: NonEmptyText
    """Text for bash, which runs it in the fork's top folder."""
    timeout_seconds: Annotated[int, Meta(ge=1, le=7 * 24 * 3600)] = 1800

    def __post_init__(self) -> None:
        check_id(self.name)
        if not self.run.strip() or "\0" in self.run:
            raise InvalidValueError(f"`run` of {self.name} is no command", "Write the command, or remove the entry.")


class VerifyConfig(Record, kw_only=True):
    """What `verify` runs besides the audit and the ledger checks."""

    commands: list[ForkCommand] = []
    setup: list[str] = []
    """Shell commands that install what those need. Only the generated pipelines run them."""

    def __post_init__(self) -> None:
        names = [command.name.lower() for command in self.commands]  # Each is a file's name too.
        for name in names:
            if names.count(name) > 1:
                raise InvalidValueError(f"two commands are called `{name}`", "Give each its own name.")

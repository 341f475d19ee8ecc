"""Who made a decision, when, and why."""

import datetime
import os
from typing import Any, NamedTuple

from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork
from syncbot.ledgers.fields import require_own_words
from syncbot.system.encoding import decode


class SignOff(NamedTuple):
    reason: str
    name: str
    date: str

    @classmethod
    def today(cls, fork: Fork, reason: str, name: str | None = None) -> "SignOff":
        """Without a name, git's author signs."""
        name = name or decode(fork.git.attempt("config", "user.name").output) or os.environ.get("GIT_AUTHOR_NAME", "")
        name = name.strip()
        if not reason.strip():
            raise SyncbotError("no reason was given", "Say why this is on purpose, with --reason TEXT.")
        require_own_words(reason)
        if not name:
            raise SyncbotError("nobody signs this off: git has no user.name", "Give --by NAME.")
        return cls(reason.strip(), name, datetime.date.today().isoformat())

    def fields(self, name_key: str = "signed_off_by") -> dict[str, Any]:
        """As the keys of a ledger's entry."""
        return {"reason": self.reason, name_key: self.name, "date": self.date}


def signed(verb: str, name: str, date: str | None, reason: str | None) -> str:
    """An earlier sign-off in one line, such as `accepted by NAME on DATE: REASON`."""
    return f"{verb} by {name}{f' on {date}' if date else ''}{f': {reason}' if reason else ''}"

"""What a check reports."""

from typing import Literal

import msgspec

Severity = Literal["error", "warning", "note"]


class Finding(msgspec.Struct, frozen=True):
    """One fault, at a path in the fork. The message names the offending or missing flag, symbol or text."""

    check: str
    severity: Severity
    path: str
    line: int | None
    message: str
    subject: str = ""
    """The flag, symbol or text at fault. With `check` and `path` it identifies the finding when lines move."""
    replacement: str | None = None
    """Text that is certain to be right in place of `subject` on that line."""

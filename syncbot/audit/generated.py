"""A finding in a pipeline that syncbot generated is mended by a command, and not by hand."""

import re

import msgspec

from syncbot.audit.context import Context
from syncbot.ci.options import generating_command
from syncbot.fork.repository import HOME
from syncbot.formats.finding import Finding

_RENEWAL = re.compile(r"; `(syncbot ci \w+)` writes this file anew")


def with_renewal(context: Context, finding: Finding) -> Finding:
    """The fork's copy of a template starts like the file that is made from it."""
    file = None if finding.path.startswith(f"{HOME}/") else context.fork.get(finding.path)
    if not (command := file and generating_command(file.text)):
        return finding
    return msgspec.structs.replace(finding, message=f"{finding.message}; `{command}` writes this file anew")


def renewing_command(finding: Finding) -> str | None:
    """The one that `with_renewal` gave it. A merge's stored report has only the message."""
    match = _RENEWAL.search(finding.message)
    return match[1] if match else None

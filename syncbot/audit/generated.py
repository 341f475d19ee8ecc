"""A finding in a pipeline that syncbot generated is mended by a command, and not by hand."""

import msgspec

from syncbot.audit.context import Context
from syncbot.ci.options import generating_command
from syncbot.fork.repository import HOME
from syncbot.formats.finding import Finding


def with_renewal(context: Context, finding: Finding) -> Finding:
    """The fork's copy of a template starts like the file that is made from it."""
    file = None if finding.path.startswith(f"{HOME}/") else context.fork.get(finding.path)
    if not (command := file and generating_command(file.text)):
        return finding
    return msgspec.structs.replace(finding, message=f"{finding.message}; `{command}` writes this file anew")

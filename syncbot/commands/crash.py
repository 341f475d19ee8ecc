"""Tells of a fault in syncbot itself, which must never pass for a result or for bad input."""

import platform
import shlex
import tempfile
import traceback
from importlib.metadata import version

from syncbot.errors import SyncbotError
from syncbot.git.runner import without_credentials
from syncbot.text.wording import excerpt


def describe_crash(error: BaseException, arguments: list[str]) -> SyncbotError:
    """A short message. The traceback goes to a file, which it names."""
    heading = f"syncbot {version('syncbot')}, Python {platform.python_version()}\n$ syncbot {shlex.join(arguments)}\n\n"
    details = without_credentials(heading + "".join(traceback.format_exception(error)))
    try:
        with tempfile.NamedTemporaryFile(prefix="syncbot-crash-", suffix=".log", delete=False) as file:
            file.write(details.encode(errors="backslashreplace"))
        evidence = f"the traceback in {file.name}."
    except OSError:
        evidence = f"this traceback:\n{details}"
    return SyncbotError(
        f"syncbot itself failed with {type(error).__name__}: {excerpt(without_credentials(str(error)))}",
        f"Run `syncbot status` to see where the fork stands. Please report the fault, with {evidence}",
    )

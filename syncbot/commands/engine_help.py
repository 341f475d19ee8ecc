"""In a fork that has no engine, --help lists nothing that is about one. Those commands and options still work."""

import sys
from itertools import pairwise
from pathlib import Path
from typing import Any

from syncbot.errors import SyncbotError
from syncbot.text.wording import is_about_engines


def is_in_a_fork_without_engine() -> bool:
    """Help is put together before --repo is parsed, and must appear even where git or the config cannot be read."""
    words = [part for word in sys.argv[1:] for part in (word.split("=", 1) if word.startswith("--repo=") else [word])]
    start = Path(next((value for option, value in pairwise(words) if option == "--repo"), ".")).absolute()
    try:
        root = next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), None)
        if root is None or not (root / ".syncbot").is_dir():
            return False
        from syncbot.fork.config import Config
        from syncbot.fork.repository import CONFIG
        from syncbot.formats.documents import load

        return not load(root / CONFIG, Config).has_engine
    except (OSError, SyncbotError):
        return False


def with_help_for_this_fork(command: Any) -> Any:
    if is_in_a_fork_without_engine():
        _hide_what_is_about_engines(command)
    return command


def _hide_what_is_about_engines(command: Any) -> None:
    for parameter in command.params:
        parameter.hidden |= is_about_engines(parameter.help or "") and not parameter.required
    for inner in getattr(command, "commands", {}).values():
        inner.hidden |= is_about_engines(inner.short_help)
        if not inner.hidden:  # whoever asks for its own help wants all of that
            _hide_what_is_about_engines(inner)

"""Finds the folders that ship with syncbot: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

import syncbot

PACKAGE = Path(syncbot.__file__).parent


def shipped(*parts: str) -> Path:
    """The path of a shipped file or folder, such as `shipped("rules", "profiles")`."""
    bundled = PACKAGE / "_shipped"
    return (bundled if bundled.is_dir() else PACKAGE.parent).joinpath(*parts)

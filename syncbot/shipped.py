"""Finds the folders that ship with syncbot: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def shipped(*parts: str) -> Path:
    """The path of a shipped file or folder, such as `shipped("rules", "profiles")`."""
    bundled = _PACKAGE / "_shipped"
    return (bundled if bundled.is_dir() else _PACKAGE.parent).joinpath(*parts)

"""Reads pip's requirement files."""

import re

_PATH = re.compile(r"(^|/)[^/]*(requirements|constraints)[^/]*(/[^/]*)?\.(txt|in)$")
_NAME = re.compile(r"[A-Za-z0-9][\w.-]*+(?=[\[\s<>=!~;@]|$)")


def is_requirements_file(path: str) -> bool:
    return path.endswith((".txt", ".in")) and _PATH.search(path) is not None


def package_as_written(line: str) -> str | None:
    """None for a comment, an option such as `-r`, or an address."""
    name = _NAME.match(line)
    return name[0] if name else None


def required_package(line: str) -> str | None:
    """The name in the one spelling that pip compares."""
    name = package_as_written(line)
    return re.sub(r"[-_.]+", "-", name).lower() if name else None

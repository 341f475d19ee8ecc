"""Names single paths in the scope of a learned rule."""

import re


def can_be_written(path: str) -> bool:
    """A rule file is UTF-8 and a scope is one line, so some paths cannot be named there."""
    return path.isprintable()


def scope_pattern(path: str) -> str:
    """A scope for this path and no other."""
    return "/" + re.sub(r"[\\*?\[\]]| $", lambda match: f"\\{match[0]}", path)

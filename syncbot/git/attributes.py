"""What `.gitattributes` says about paths."""

from collections.abc import Collection

from syncbot.git.runner import Git, nul_joined
from syncbot.text.conflict_blocks import MARKER_SIZE


def attribute(git: Git, name: str, paths: Collection[str], *, from_index: bool = False) -> dict[str, str]:
    """The value for each path, in git's words: `unspecified` where there is none."""
    if not paths:
        return {}
    options = ["--cached"] if from_index else []
    records = git.attempt("check-attr", *options, "-z", "--stdin", name, stdin=nul_joined(paths)).records()
    return dict.fromkeys(paths, "unspecified") | dict(zip(records[::3], records[2::3], strict=False))


def marker_sizes(git: Git, paths: Collection[str]) -> dict[str, int]:
    """How long the conflict markers of each path are."""
    values = attribute(git, "conflict-marker-size", paths)
    return {path: (int(value) if value.isdecimal() else 0) or MARKER_SIZE for path, value in values.items()}

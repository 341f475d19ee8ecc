"""Reads the small file that Git LFS stores in place of a large one."""

import re

_LONGEST = 1024
_POINTER = re.compile(
    rb"version https?://(?:git-lfs\.github\.com/spec/v1|hawser\.github\.com/spec/v1|git-media\.io/v/2)\r?\n"
    rb"(?:ext-\S+ \S+\r?\n)*oid sha256:([0-9a-f]{64})\r?\nsize \d+\s*"
)


def lfs_object(data: bytes) -> str | None:
    """The SHA-256 of the content that a pointer stands for, or None if this is no pointer."""
    pointer = _POINTER.fullmatch(data) if len(data) < _LONGEST else None
    return pointer[1].decode() if pointer else None

"""Reads a patch file, keeping its bytes and the real names of its files."""

import re
from typing import Any, NamedTuple

from syncbot.errors import SyncbotError
from syncbot.system.encoding import decode, encode, without_byte_order_mark
from syncbot.text import lines

_NO_FILE = "/dev/null"
_FIX = "Write the patch again with `git diff`; a hunk that was edited by hand needs its counts corrected."


class PatchHunk(NamedTuple):
    header: str
    line: int
    """Where it stands in the patch."""
    start: int
    """The line at which it expects its text."""
    kinds: str
    """A space, `+` or `-` for each line."""
    texts: list[str]

    def _having(self, kinds: str) -> list[str]:
        return [text for kind, text in zip(self.kinds, self.texts, strict=True) if kind in kinds]

    @property
    def before(self) -> list[str]:
        return self._having(" -")

    @property
    def after(self) -> list[str]:
        return self._having(" +")

    @property
    def added(self) -> list[str]:
        return self._having("+")

    @property
    def removed(self) -> list[str]:
        return self._having("-")


class FilePatch(NamedTuple):
    """Paths are without their first folder, as `git apply` reads them. A new file has no `old`."""

    old: str | None
    new: str | None
    line: int | None
    hunks: list[PatchHunk]
    is_binary: bool

    @property
    def path(self) -> str:
        return self.new or self.old or ""


def read_patch(data: bytes, name: str) -> list[FilePatch]:
    from unidiff.errors import UnidiffParseError
    from unidiff.patch import PatchSet

    try:
        # Given text, unidiff would also break lines at a bare carriage return.
        parsed = PatchSet(lines.split(without_byte_order_mark(decode(data))))
    except UnidiffParseError as error:
        raise SyncbotError(f"the patch cannot be read: {str(error).strip()}", _FIX, file=name) from None
    if not parsed:
        raise SyncbotError("the patch changes no file", "Remove it, or write it again with `git diff`.", file=name)
    return [_file_patch(file) for file in parsed]


def _file_patch(file: Any) -> FilePatch:
    hunks = [_hunk(hunk) for hunk in file]
    line = getattr(file, "diff_line_no", None)
    return FilePatch(_path(file.source_file), _path(file.target_file), line, hunks, bool(file.is_binary_file))


def _path(name: str) -> str | None:
    name = name.rstrip("\r")
    if name.startswith('"'):
        name = decode(encode(name[1:-1]).decode("unicode_escape").encode("latin-1", "replace"))
    return None if name == _NO_FILE else re.sub(r"^[^/]+/", "", name)


def _hunk(hunk: Any) -> PatchHunk:
    kinds: list[str] = []
    texts: list[str] = []
    for line in hunk:
        if line.line_type == "\\" and texts:
            texts[-1] = texts[-1].removesuffix("\n")
        elif line.line_type in (" ", "+", "-"):
            kinds.append(line.line_type)
            texts.append(line.value)
    header = f"@@ -{hunk.source_start},{hunk.source_length} +{hunk.target_start},{hunk.target_length} @@"
    return PatchHunk(header, hunk[0].diff_line_no - 1 if hunk else 1, hunk.source_start, "".join(kinds), texts)

"""A file and a tree as the checks see them: decoded and parsed at most once."""

import ast
import hashlib
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple, TypeVar

from syncbot.system.cache import digest
from syncbot.text.conflict_blocks import MARKER_SIZE, Marker, whole_blocks
from syncbot.text.language import Language, language_of_bytes
from syncbot.text.markdown import fences
from syncbot.text.python.parsing import parse_or_fault

T = TypeVar("T")

_WORD = re.compile(r"(?<![\w-])--[a-zA-Z][\w-]*|\d+(?:\.\d+)+\w*|\d+e-\d+|[A-Za-z0-9_]+|[^\W\x00-\x7f]+")


def words(text: str) -> list[str]:
    """The identifiers, flags and numbers of a text: what is left of it when formatting is ignored."""
    return _WORD.findall(text)


def _usual_marker_size(_path: str) -> int:
    return MARKER_SIZE


class MarkedBlock(NamedTuple):
    """Lines between conflict markers, with the markers."""

    lines: range
    is_quoted: bool
    """It lies in a page's fenced block or in a Python string, so it may be an example."""
    has_own_label: bool


class SourceFile:
    """One file of the fork or the mirror. A symbolic link holds its target; it and a huge file count as binary."""

    def __init__(self, path: str, data: bytes, *, is_link: bool = False, is_executable: bool = False) -> None:
        self.path = path
        self.data = data
        self.is_link = is_link
        self.is_executable = is_executable
        self.marker_size: Callable[[str], int] = _usual_marker_size
        """Gives the size of a path's conflict markers. A file that was read from a repository asks that."""
        self._scans: dict[tuple[object, ...], Any] = {}

    def scanned(self, scan: Callable[..., T], *inputs: str) -> T:
        """`scan(self, *inputs)`, once for all trees that share this file. For what is too quick to store."""
        key = scan, inputs
        if key not in self._scans:
            self._scans[key] = scan(self, *inputs)
        result: T = self._scans[key]
        return result

    def is_same_as(self, other: "SourceFile") -> bool:
        return (self.data, self.is_link, self.is_executable) == (other.data, other.is_link, other.is_executable)

    @cached_property
    def language(self) -> Language:
        return "binary" if self.is_link else language_of_bytes(self.path, self.data)

    @cached_property
    def digest(self) -> str:
        """Identifies the content, for caches. It is git's id for it, so that a stored file needs no hashing."""
        return hashlib.sha1(b"blob %d\0%s" % (len(self.data), self.data), usedforsecurity=False).hexdigest()

    @cached_property
    def text(self) -> str:
        """The content without a byte order mark and with plain newlines; empty for a binary file."""
        if self.language == "binary":
            return ""
        return self.data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")

    @cached_property
    def lines(self) -> list[str]:
        """Split as git does, at newlines only: line `n` is `lines[n - 1]`."""
        return self.text.split("\n")

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words(self.text))

    def line_at(self, offset: int) -> int:
        """The number of the line that holds this offset into `text`."""
        return self.text.count("\n", 0, offset) + 1

    @cached_property
    def _whole_blocks(self) -> list[tuple[Marker, Marker]]:
        if b"\n>" not in self.data or b"\n=" not in self.data:
            return []
        return list(whole_blocks(self.text, cache(lambda: self.marker_size(self.path))))

    @cached_property
    def marked_blocks(self) -> list[MarkedBlock]:
        """The whole conflict blocks. A heading's underline alone is none."""
        blocks = []
        for opening, closing in self._whole_blocks:
            first, last = self.line_at(opening.offset), self.line_at(closing.offset)
            fenced = (each.lines for each in (fences(self.text) if self.language == "markdown" else ()))
            is_quoted = self.syntax is not None or any(first in each and last in each for each in fenced)
            blocks.append(MarkedBlock(range(first, last + 1), is_quoted, opening.is_own_opening))
        return blocks

    @cached_property
    def conflict_line(self) -> int | None:
        """Where the first block starts that keeps the file from being read. A quoted one does if syncbot wrote it."""
        blocks = self._whole_blocks
        if blocks and blocks[0][0].is_own_opening:  # the usual case, which needs no parse
            return self.line_at(blocks[0][0].offset)
        return next((each.lines[0] for each in self.marked_blocks if each.has_own_label or not each.is_quoted), None)

    @cached_property
    def parsed(self) -> ast.Module | SyntaxError | None:
        """The syntax tree, or why there is none; None for a file that is not Python or is too deep to parse."""
        return parse_or_fault(self.data) if self.language == "python" else None

    @property
    def syntax(self) -> ast.Module | None:
        """The syntax tree of a Python file that parses."""
        return self.parsed if isinstance(self.parsed, ast.Module) else None


class SourceTree(Mapping[str, SourceFile]):
    """Files by path."""

    def __init__(self, files: Mapping[str, SourceFile]) -> None:
        self._files = dict(sorted(files.items()))
        self._written_in: dict[tuple[Language, ...], tuple[SourceFile, ...]] = {}

    @classmethod
    def of(cls, contents: Mapping[str, bytes]) -> "SourceTree":
        return cls({path: SourceFile(path, data) for path, data in contents.items()})

    def __getitem__(self, path: str) -> SourceFile:
        return self._files[path]

    def __contains__(self, path: object) -> bool:
        return path in self._files

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def holds(self, file: SourceFile) -> bool:
        """Whether this tree has the same content at the same path."""
        return file.path in self._files and self._files[file.path].data == file.data

    @cached_property
    def digest(self) -> str:
        return digest(*(f"{file.is_link} {file.is_executable} {file.digest} {path}" for path, file in self.items()))

    @cached_property
    def folders(self) -> frozenset[str]:
        """Every folder that holds a file at any depth; the root is the empty string."""
        found = {""}
        for path in self._files:
            while (path := posixpath.dirname(path)) not in found:
                found.add(path)
        return frozenset(found)

    @cached_property
    def packages(self) -> frozenset[str]:
        """The names of its top-level Python packages. One of them is most likely the project's name."""
        paths = (path.removeprefix("src/") for path in self._files if path.endswith("/__init__.py"))
        return frozenset(path.partition("/")[0] for path in paths if path.count("/") == 1)

    def written_in(self, *languages: Language) -> Sequence[SourceFile]:
        """The files in these languages, or every text file when none is named."""
        if languages not in self._written_in:
            texts = (file for file in self._files.values() if file.language != "binary" or "binary" in languages)
            self._written_in[languages] = tuple(file for file in texts if file.language in languages or not languages)
        return self._written_in[languages]

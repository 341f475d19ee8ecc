"""Tells what a file is written in. This is the one table of file types."""

import posixpath
import re
from typing import Literal

from syncbot.system.encoding import without_byte_order_mark
from syncbot.text.lfs_pointer import lfs_object
from syncbot.text.requirements import is_requirements_file

Language = Literal["python", "shell", "docker", "markdown", "rst", "yaml", "toml", "json", "patch", "text", "binary"]

MAX_FILE_BYTES = 5 * 1024 * 1024
"""A larger file is neither translated nor checked."""

FREE_TEXT: tuple[Language, ...] = ("markdown", "rst", "text", "docker", "patch")
"""The languages that rules read as a document: a flag there may be only talked about."""

COMMENT_LINE = re.compile(r"[ \t]*+(?:#+|//+|/?\*+|--|;+|%+|<!--)[ \t]++\S")
"""The start of a line that is a comment in some common language."""

_SUFFIXES: dict[Language, tuple[str, ...]] = {
    "python": (".py", ".pyi"),
    "shell": (".sh", ".bash", ".zsh", ".sbatch", ".slurm"),
    "docker": (".dockerfile",),
    "markdown": (".md", ".markdown"),
    "rst": (".rst",),
    "yaml": (".yaml", ".yml"),
    "toml": (".toml",),
    "json": (".json", ".ipynb"),
    "patch": (".patch", ".diff"),
}
_BY_SUFFIX = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes}
_SHEBANG = re.compile(r"\s*#!.*?(?:(?P<python>python)|\b(?:ba|da|z)?sh\b)")
_SHEBANG_REACH = 200


def is_binary(data: bytes) -> bool:
    return b"\0" in data


def language_of(path: str, text: str) -> Language:
    """The language of a text file, by its name or else by its shebang. The start of the text is enough."""
    name = posixpath.basename(path)
    if language := _BY_SUFFIX.get(posixpath.splitext(name)[1].lower()):
        return language
    if name.startswith("Dockerfile"):
        return "docker"
    if shebang := _SHEBANG.match(without_byte_order_mark(text[:_SHEBANG_REACH])):
        return "python" if shebang["python"] else "shell"
    return "text"


def is_prose(path: str, language: Language) -> bool:
    """Whether a file only talks about names, so that nothing breaks if one of them changes there."""
    is_note = path.endswith(".txt") and not is_requirements_file(path) and not path.endswith("CMakeLists.txt")
    return is_note or language in ("markdown", "rst", "patch")


def language_of_bytes(path: str, data: bytes) -> Language:
    """The language of any file. One that is too large, or that is kept in LFS, counts as binary."""
    if len(data) > MAX_FILE_BYTES or is_binary(data) or lfs_object(data):
        return "binary"
    return language_of(path, data[:_SHEBANG_REACH].decode(errors="replace"))

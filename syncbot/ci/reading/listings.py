"""The files of the repository that a wildcard, `$(ls ...)`, `$(find ...)` or `$(git ls-files ...)` stands for."""

import posixpath
import re
import shlex
from collections.abc import Iterable
from fnmatch import fnmatchcase

from syncbot.ci.reading.shell_words import ShellWord
from syncbot.rules.scope import is_within

_SUBSTITUTION = re.compile(r"(?:\$\(|`)([^$`|;&<>(){}]+)(?:\| *sort *)?[)`]")


def listed(word: ShellWord, folder: str, files: Iterable[str]) -> list[ShellWord]:
    """A word for each file that the command in it prints. Any other word stays as it is."""
    match = _SUBSTITUTION.fullmatch(word.written)
    try:
        command = shlex.split(match[1]) if match else []
    except ValueError:
        return [word]
    match command:
        case ["ls", *patterns] if all("*" in each for each in patterns):
            found = [path for each in patterns for path in globbed(each, folder, files)]
        case ["git", "ls-files", *patterns] if all("*" in each for each in patterns):
            found = [path for path in _seen_from(folder, files) if any(fnmatchcase(path, it) for it in patterns)]
        case (
            ["find", top, "-name", name]
            | ["find", top, "-type", "f", "-name", name]
            | ["find", top, "-name", name, "-type", "f"]
        ):
            inside = (it for it in _seen_from(folder, files) if top == "." or is_within(it, posixpath.normpath(top)))
            found = [path for path in inside if fnmatchcase(posixpath.basename(path), name)]
        case _:
            found = []
    return [ShellWord(path, True, shlex.quote(path)) for path in found] or [word]


def globbed(pattern: str, folder: str, files: Iterable[str]) -> list[str]:
    """As the shell has it, where `*` matches no slash."""
    parts = posixpath.normpath(pattern).split("/")
    paths = (path for path in _seen_from(folder, files) if path.count("/") == len(parts) - 1)
    return [path for path in paths if all(map(fnmatchcase, path.split("/"), parts))]


def _seen_from(folder: str, files: Iterable[str]) -> list[str]:
    start = f"{folder}/" if folder else ""
    return sorted(path.removeprefix(start) for path in files if path.startswith(start))

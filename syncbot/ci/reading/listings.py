"""The files of the repository that a wildcard, `$(ls ...)`, `$(find ...)` or `$(git ls-files ...)` stands for."""

import posixpath
import re
import shlex
from collections.abc import Iterable
from fnmatch import fnmatchcase

from syncbot.ci.reading.shell_words import ShellWord
from syncbot.rules.scope import is_within

_SUBSTITUTION = re.compile(r"(?:\$\(|`)([^$`|;&<>(){}]+)(?:\| *sort *)?[)`]")
_ALTERNATIVES = re.compile(r"(?<!\$)\{([\w./-]*(?:,[\w./-]*)+)\}")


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
            found = found if set(found) <= set(_seen_from(folder, files)) else []  # of a folder, it prints the content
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
    """As the shell has it: `*` matches no slash, but it does match a folder, and only those before a last slash."""
    parts, ending = posixpath.normpath(pattern).split("/"), "/" * pattern.endswith("/")
    paths = (path.split("/") for path in _seen_from(folder, files))
    starts = (path[: len(parts)] for path in paths if len(path) >= len(parts) + len(ending))
    return list(dict.fromkeys("/".join(each) + ending for each in starts if all(map(fnmatchcase, each, parts))))


def spelt_out(word: ShellWord) -> list[ShellWord]:
    """`a{b,c}` is `ab` and `ac`, unless it is quoted."""
    match = None if re.search("[\"']", word.written) else _ALTERNATIVES.search(word.value)
    if match is None or not word.is_known:
        return [word]
    values = (word.value[: match.start()] + each + word.value[match.end() :] for each in match[1].split(","))
    return [each for value in values for each in spelt_out(word._replace(value=value))]


def _seen_from(folder: str, files: Iterable[str]) -> list[str]:
    start = f"{folder}/" if folder else ""
    return sorted(path.removeprefix(start) for path in files if path.startswith(start))

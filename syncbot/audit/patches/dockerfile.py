"""Reads which files a Dockerfile copies and which patches it applies. Nothing in it is run."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

_VARIABLE = re.compile(r"\$(?:\{(\w+)(?::?-([^}]*))?\}|(\w+))")
_HERE_DOCUMENT = re.compile(r"<<-?[\"']?(\w+)")
_SEPARATOR = re.compile(r"&&|\|\||[;\n]")
_LOOP = re.compile(r"\bfor +(\w+) +in +(.*)")
_APPLY = re.compile(r"\bgit(?: +-[cC] +\S+| +--\S+)* +(?:apply|am)\b|(?:^|[\s|(])patch +[-<]")
_ONLY_LOOKS = {"--check", "--dry-run", "--stat", "--numstat", "--summary", "--reverse", "-R"}
_MOUNT = re.compile(r"--mount=(\S+)")


class PathArgument(NamedTuple):
    """A path or glob in an instruction."""

    line: int
    pattern: str
    target: str = ""


class Dockerfile:
    """Variables take their defaults. One without a value stands for any text."""

    def __init__(self, text: str) -> None:
        self.copies: list[PathArgument] = []
        self.applications: list[PathArgument] = []
        self._variables: dict[str, str] = {}
        for line, verb, rest in _instructions(text):
            if verb in ("ARG", "ENV"):
                settings = (word.partition("=") for word in _words(rest) if "=" in word)
                self._variables |= {name: self._expanded(value) for name, _, value in settings}
            elif verb in ("COPY", "ADD") and "--from=" not in rest:
                *sources, target = [self._expanded(word) for word in _words(rest) if not word.startswith("--")] or [""]
                self.copies += [
                    PathArgument(line, posixpath.normpath(source).lstrip("/"), target) for source in sources
                ]
            elif verb == "RUN":
                self._read_mounts(line, rest)
                self._read_commands(line, _MOUNT.sub("", rest))

    def _expanded(self, text: str, **local: str) -> str:
        values = self._variables | local
        return _VARIABLE.sub(lambda match: values.get(match[1] or match[3]) or match[2] or "*", text)

    def _read_mounts(self, line: int, text: str) -> None:
        for mount in _MOUNT.findall(text):
            options = {key: value for key, _, value in (part.partition("=") for part in mount.split(","))}
            if options.get("type", "bind") == "bind" and "from" not in options:
                source = self._expanded(options.get("source") or options.get("src") or ".")
                self.copies.append(
                    PathArgument(line, posixpath.normpath(source), self._expanded(options.get("target", "")))
                )

    def _read_commands(self, line: int, text: str) -> None:
        loops: dict[str, list[str]] = {}
        for command in _SEPARATOR.split(" ".join(_words(text)) if text.startswith("[") else text):
            words = _words(command)
            if loop := _LOOP.search(command):
                loops[loop[1]] = [self._expanded(word) for word in _words(loop[2])]
            elif _APPLY.search(command) and _ONLY_LOOKS.isdisjoint(words) and "echo" not in words[:2]:
                names = (name for word in words for name in self._values(word.lstrip("<"), loops))
                # A variable of which nothing is known proves nothing.
                self.applications += [PathArgument(line, name) for name in names if posixpath.basename(name).strip("*")]

    def _values(self, word: str, loops: dict[str, list[str]]) -> list[str]:
        for match in _VARIABLE.finditer(word):
            if (name := match[1] or match[3]) in loops:
                return [self._expanded(word, **{name: value}) for value in loops[name]]
        return [self._expanded(word)]

    def copy_of(self, path: str) -> PathArgument | None:
        """The instruction that brings a file of the build context into the image. One that names it comes first."""
        return max((use for use in self.copies if holds(use.pattern, path)), key=_precision, default=None)

    def place_in_series(self, path: str) -> int | None:
        """The index of the first of `applications` that takes a file, under the name that it has in the image."""
        names = {posixpath.basename(path)}
        names.update(posixpath.basename(use.target) for use in self.copies if use.pattern == path)
        for index, use in enumerate(self.applications):
            is_copied = any(copy.line <= use.line and holds(copy.pattern, path) for copy in self.copies)
            if is_copied and any(fnmatchcase(name, posixpath.basename(use.pattern)) for name in _as_files(names, path)):
                return index
        return None


def _as_files(names: set[str], path: str) -> list[str]:
    """A target without a suffix is most likely a folder."""
    return [name for name in names if "." in name.strip(".") or name == posixpath.basename(path)]


def _precision(use: PathArgument) -> int:
    return len(use.pattern)


def holds(pattern: str, path: str) -> bool:
    """Whether a source of COPY is a file or a folder above it."""
    wanted, parts = pattern.split("/"), path.split("/")
    return pattern == "." or (len(wanted) <= len(parts) and all(map(fnmatchcase, parts, wanted)))


def _words(text: str) -> list[str]:
    try:
        return [str(word) for word in json.loads(text)] if text.startswith('["') else shlex.split(text)
    except ValueError:
        return text.replace('"', "").replace("'", "").split()


def _instructions(text: str) -> Iterator[tuple[int, str, str]]:
    numbered = ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()[:1] not in ("", "#"))
    for number, line in numbered:
        whole = line.strip()
        while whole.endswith("\\"):
            whole = f"{whole[:-1]} {next(numbered, (0, ''))[1].strip()}"
        if document := _HERE_DOCUMENT.search(whole):
            while (inner := next(numbered, (0, document[1]))[1].strip()) != document[1]:
                whole += f"\n{inner}"
        verb, *rest = whole.replace("\\\n", " ").split(maxsplit=1) or [""]
        yield number, verb.upper(), "".join(rest).strip()

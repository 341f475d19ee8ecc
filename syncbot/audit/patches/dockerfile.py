"""Reads which files a Dockerfile copies and which patches it applies. Nothing in it is run."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import NamedTuple

from syncbot.text.shell.words import Lexer, lexers, unquoted

_VARIABLE = re.compile(r"\$(?:\{(\w+)(?::?-([^}]*))?\}|(\w+))")
_LOOP = re.compile(r"\bfor (\w+) in ")
_RUNS_ITS_ARGUMENT = re.compile(r"-[a-z]*c|eval")
_APPLY = re.compile(r"\bgit(?: -[cC] \S+| --\S+)* (?:apply|am)\b|(?:^| )patch [-<]")
_ONLY_LOOKS = {"--check", "--dry-run", "--stat", "--numstat", "--summary", "--reverse", "-R"}
_MOUNT = re.compile(r"--mount=(\S+)")
_DEEPEST_SCRIPT = 4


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
        for line, verb, rest in instructions(text):
            if verb in ("ARG", "ENV"):
                settings = (word.partition("=") for word in instruction_words(rest) if "=" in word)
                self._variables |= {name: self._expanded(value) for name, _, value in settings}
            elif verb in ("COPY", "ADD") and "--from=" not in rest:
                paths = [word for word in instruction_words(rest) if not word.startswith("--")]
                *sources, target = map(self._expanded, paths or [""])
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
        for words in _pipelines(shlex.join(instruction_words(text)) if text.startswith('["') else text):
            command = " ".join(re.sub(r"\s", "_", word) for word in words)
            if loop := _LOOP.search(command):
                loops[loop[1]] = [self._expanded(word) for word in words[command.count(" ", 0, loop.end()) :]]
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


def instruction_words(text: str) -> list[str]:
    """The arguments of an instruction, in either of its two forms."""
    if text.startswith('["'):
        with suppress(ValueError):
            return [str(word) for word in json.loads(text)]
    statements = Lexer(text, 0, len(text)).statements
    return [unquoted(text, word) for statement in statements for word in statement.arguments]


def _pipelines(text: str, depth: int = 0) -> Iterator[list[str]]:
    """The words of each pipeline, also in here-documents and after `sh -c`. A file that is read has its `<`."""
    for lexer in lexers(text):
        words: list[str] = []
        for statement in lexer.statements:
            for index, word in enumerate(statement.words):
                operator = statement.redirections.get(index, "")
                words += [operator + unquoted(text, word)] if operator in ("", "<") else []
            if statement.separator != "|":
                yield words
                for before, script in pairwise(words if depth < _DEEPEST_SCRIPT else ()):
                    yield from _pipelines(script, depth + 1) if _RUNS_ITS_ARGUMENT.fullmatch(before) else ()
                words = []
        for start, end in lexer.heredocs if depth < _DEEPEST_SCRIPT else ():
            yield from _pipelines(text[start:end], depth + 1)


def instructions(text: str) -> Iterator[tuple[int, str, str]]:
    """The line, the verb and the rest of each instruction, with its here-documents."""
    numbered = ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()[:1] not in ("", "#"))
    for number, line in numbered:
        whole = line.strip()
        while whole.endswith("\\"):
            whole = f"{whole[:-1]} {next(numbered, (0, ''))[1].strip()}"
        for _, delimiter in Lexer(whole, 0, len(whole)).awaited:
            for _, inner in numbered:
                if inner.strip() == delimiter.strip():
                    break
                whole += f"\n{inner.strip()}"
            whole += f"\n{delimiter}"
        verb, *rest = whole.split(maxsplit=1) or [""]
        yield number, verb.upper(), "".join(rest).strip()

"""What a shell knows at one place of a script: its variables, its folder, and what it has done so far."""

import posixpath
import re
import shlex
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from syncbot.ci.reading.compounds import ScriptShape
from syncbot.ci.reading.containers import DockerRun
from syncbot.ci.reading.found import HOLE
from syncbot.ci.reading.shell_words import ShellWord, expanded, portable
from syncbot.text.shell.words import Lexer, Statement

ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)\+?=(.*)", re.DOTALL)
_SCRIPTS_FOLDER = re.compile(r"""\$\(dirname "?\$\{?(?:0|BASH_SOURCE(?:\[0\])?)\}?"?\)""")
_OPENS_A_FILE = re.compile(r"(?:^\)|^[;\s]*(?:\}|done|fi))\s+((?:[3-9]|\d\d+)[<>]{1,2} *\S+)\s*$")


class Preparation(NamedTuple):
    """A command, or a whole compound one, that comes before a test."""

    text: str
    assigns: frozenset[str] | None
    """Its variables, if it does nothing but set them."""


@dataclass
class ShellState:
    variables: dict[str, str | list[str]]
    exported: set[str]
    folder: str = ""
    preparations: list[Preparation] = field(default_factory=list)
    container: DockerRun | None = None
    on_host: list[str] = field(default_factory=list)
    depth: int = 0
    script: str = ""
    """The file that is being read, if it is not the pipeline itself."""
    is_login: bool = False
    tested_after: int | None = None
    """How many preparations there were at the latest test."""
    shape: ScriptShape = field(default_factory=lambda: ScriptShape("", []))
    passed_over: set[int] = field(default_factory=set)
    """Where each statement starts that runs only when a test has failed."""
    ignores_failures: bool = False
    """`set +e` holds."""

    @property
    def environment(self) -> dict[str, str]:
        known = self.variables.items()
        return {name: value for name, value in known if name in self.exported and isinstance(value, str)}

    def child(self) -> "ShellState":
        variables: dict[str, str | list[str]] = {**self.environment}
        exported, preparations = set(self.exported), list(self.preparations)
        copied = replace(self, variables=variables, exported=exported, preparations=preparations)
        return replace(copied, depth=self.depth + 1, tested_after=None)


def change_folder(word: ShellWord, shell: ShellState) -> None:
    """The folder becomes HOLE if it is none of the repository's."""
    target = _SCRIPTS_FOLDER.sub(lambda _: f"$PWD/{posixpath.dirname(shell.script)}", portable(word.value))
    target = target.replace("$(git rev-parse --show-toplevel)", "$PWD")
    is_mounted = shell.container and any(f":{target}" in option for option in shell.container.options)
    start = "" if target.startswith("$PWD") else shell.folder
    folder = posixpath.normpath(posixpath.join(start, "." if is_mounted else target.replace("$PWD", ".", 1)))
    if re.search(r"[$`]|^[/~]|^\.\.", folder):
        shell.folder = HOLE
    elif (folder := "" if folder == "." else folder) != shell.folder:
        way = posixpath.relpath(f"/{folder}", f"/{shell.folder}")
        shell.preparations.append(Preparation(f"cd {shlex.quote(way)}", None))
        shell.folder = folder


def opened_files(text: str, statements: list[Statement]) -> list[Preparation]:
    """The file that `( flock 9; ... ) 9>FILE` holds open must be open when a test is taken out of the brackets."""
    matches = (_OPENS_A_FILE.search(text[before.end : each.end]) for before, each in pairwise(statements))
    return [Preparation(f"exec {match[1]}", None) for match in matches if match]


def words_of(text: str, statement: Statement, shell: ShellState) -> list[ShellWord]:
    is_test = any(text[word[0][0] : word[-1][1]] == "[[" for word in statement.words[:2])
    return [
        word
        for parts in statement.arguments
        for word in expanded(text, parts, shell.variables, split=not (is_test or ASSIGNMENT.match(text, *parts[0])))
    ]


def input_of(text: str, statement: Statement, shell: ShellState) -> list[ShellWord]:
    """The words that `read` gets from `<<< WORD`, `< <(echo WORD)` or `< <(printf FORMAT WORD)`."""
    for index, operator in statement.redirections.items():
        parts = statement.words[index] if index < len(statement.words) else []
        if parts and operator == "<" and re.match(r"<\((?:echo|printf) ", text[parts[0][0] :]):
            operator, parts = "<<<", Lexer(text, parts[0][0] + 2, parts[-1][1] - 1).statements[0].words[-1]
        if parts and operator == "<<<":
            words = expanded(text, parts, shell.variables, split=False)
            return [word._replace(value=each) for word in words for each in word.value.split()]
    return [ShellWord("", False, "")]

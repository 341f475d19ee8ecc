"""Follows a job's shell text to the tests that it runs, through variables, conditions, containers and other scripts."""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import NamedTuple

from syncbot.ci.reading.containers import DockerRun, docker_run
from syncbot.ci.reading.found import HOLE, FoundRun, PipelineReading, as_count
from syncbot.ci.reading.invocations import InvokedTest, chooses_its_tests, invocations, path_of, unread_tests
from syncbot.ci.reading.shell_words import ShellWord, expanded, is_condition, portable, truth
from syncbot.ledgers.suites import Machine, is_image
from syncbot.text.shell.words import Lexer, Statement
from syncbot.text.wording import excerpt

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_OPENERS = ("if", "for", "while", "until", "case", "{")
_CLOSERS = ("fi", "done", "esac", "}")
_KEYWORDS = (*_OPENERS, *_CLOSERS, "then", "elif", "else", "do")
_LAUNCHERS = ("sudo", "exec", "env", "time")
_PREFIXES = (*_LAUNCHERS, "export", "local", "readonly", "declare")
_OWN_ARGUMENTS = re.compile(r"\$\{?(?:[\d@*]|BASH_SOURCE)")
_SCRIPTS_FOLDER = re.compile(r"""\$\(dirname "?\$\{?(?:0|BASH_SOURCE(?:\[0\])?)\}?"?\)""")
_OPENS_A_FILE = re.compile(r"(?:^\)|^[;\s]*(?:\}|done|fi))\s+((?:[3-9]|\d\d+)[<>]{1,2} *\S+)\s*$")
_ONLY_FOR_THE_SHELL = re.compile(r"(?:cd|popd|exit|true|:)(?:\s|$)")
_MOST_NESTING = 8
_MOST_STATEMENTS = 20_000


class _Preparation(NamedTuple):
    """A command, or a whole compound one, that comes before a test."""

    text: str
    assigns: frozenset[str] | None
    """Its variables, if it does nothing but set them."""


@dataclass
class _Shell:
    variables: dict[str, str | list[str]]
    exported: set[str]
    folder: str = ""
    preparations: list[_Preparation] = field(default_factory=list)
    container: DockerRun | None = None
    on_host: list[str] = field(default_factory=list)
    depth: int = 0
    script: str = ""
    """The file that is being read, if it is not the pipeline itself."""
    is_login: bool = False
    tested_after: int | None = None
    """How many preparations there were at the latest test."""

    @property
    def environment(self) -> dict[str, str]:
        known = self.variables.items()
        return {name: value for name, value in known if name in self.exported and isinstance(value, str)}

    def child(self) -> "_Shell":
        variables: dict[str, str | list[str]] = {**self.environment}
        exported, preparations = set(self.exported), list(self.preparations)
        copied = replace(self, variables=variables, exported=exported, preparations=preparations)
        return replace(copied, depth=self.depth + 1, tested_after=None)


def runs_in(
    script: str, environment: Mapping[str, str], reading: PipelineReading, skip: Callable[[str], None]
) -> list[FoundRun]:
    """Each has the part of its machine that the script tells: the container, the command and what comes before it."""
    reader = _ScriptReader(reading, skip)
    reader.read(script, _Shell(dict(environment), set(environment)))
    return reader.runs


class _ScriptReader:
    def __init__(self, reading: PipelineReading, skip: Callable[[str], None]) -> None:
        self.runs: list[FoundRun] = []
        self._reading = reading
        self._skip = skip
        self._budget = _MOST_STATEMENTS
        self._texts: list[str] = []

    def read(self, text: str, shell: _Shell) -> None:
        if shell.depth > _MOST_NESTING:
            return
        self._texts.append(text)
        lexer = Lexer(text, 0, len(text))
        for statements in _whole_commands(text, lexer.statements):
            runs, earlier = len(self.runs), len(shell.preparations)
            opened = _opened_files(text, statements)
            shell.preparations += opened
            self._follow(text, statements, shell, True)
            if len(self.runs) > runs or len(shell.preparations) == earlier or _is_one_line(statements):
                continue
            # It runs no test, so it is kept as it was written, with the branches that were not taken.
            done, end = shell.preparations[earlier:], statements[-1].end + (statements[-1].separator in (")", "&"))
            for first, last in lexer.heredocs:
                end = text.find("\n", last) % (len(text) + 1) if first == end + 1 else end
            assigns = [each.assigns for each in done if each.assigns is not None]
            names = frozenset[str]().union(*assigns) if len(assigns) == len(done) else None
            start = statements[0].words[0][0][0] if statements[0].words else statements[0].end
            shell.preparations[earlier:] = [_Preparation(text[start:end].strip(), names)]
        later = [] if shell.tested_after is None else shell.preparations[shell.tested_after :]
        for each in later:
            if each.assigns is None and not _ONLY_FOR_THE_SHELL.match(each.text):
                self._skip(f"`{excerpt(each.text)}` comes after the last test, and is not kept")

    def _follow(self, text: str, statements: list[Statement], shell: _Shell, is_reached: bool | None) -> None:
        """`is_reached` is None where it depends on something that is not known."""
        branches: list[list[bool | None]] = []  # for each open `if`: is this branch taken, and was an earlier one
        chained: bool | None = True
        index = 0
        while index < len(statements) and self._budget > 0:
            statement, index, self._budget = statements[index], index + 1, self._budget - 1
            words = _words(text, statement, shell)
            keywords = []
            while words and words[0].written in _KEYWORDS:
                keywords.append(words.pop(0).value)
            if "fi" in keywords and branches:
                branches.pop()
            if branches and ("else" in keywords or "elif" in keywords):
                earlier = _not(_all(map(_not, branches[-1])))
                branches[-1] = [_not(earlier), earlier]
            if "if" in keywords:
                branches.append([True, False])
            here = _all([is_reached, chained, *(taken for taken, _ in branches)])
            is_plain = statement.separator not in ("&&", "||")
            if branches and ("if" in keywords or "elif" in keywords):
                branches[-1][0] = _all([branches[-1][0], truth(words) if is_plain else None])
            elif "for" in keywords:
                body = _body(text, statements[index:])
                index += len(body)
                self._loop(text, words, body, shell, here)
            elif "case" in keywords or "while" in keywords or "until" in keywords:
                body = _body(text, statements[index:])
                index += len(body)
                self._follow(text, body, shell, _all([here, None]))
            elif statement.separator == "(" and len(words) == 1 and words[0].value.endswith("="):
                items = _words(text, statements[index], shell) if index < len(statements) else []
                index += 1
                self._assign(words[0].value[:-1], items, shell, here, "", is_array=True)
            elif words and here is not False and not statement.is_pattern and not is_condition(words):
                self._statement(text, statement, words, shell, here)
            outcome = truth(words) if is_condition(words) else True if statement.separator == "&&" else None
            chained = True if is_plain else _all([chained, outcome]) if statement.separator == "&&" else _not(outcome)

    def _loop(
        self, text: str, words: list[ShellWord], body: list[Statement], shell: _Shell, is_reached: bool | None
    ) -> None:
        for word in words[2:]:
            matches = [path for path in self._reading.files if "*" in word.value and fnmatchcase(path, word.value)]
            for value in matches or [word.value]:
                self._assign(words[0].value, [word._replace(value=value)], shell, True, "")
                self._follow(text, body, shell, is_reached)

    def _assign(
        self,
        name: str,
        value: list[ShellWord],
        shell: _Shell,
        is_reached: bool | None,
        text: str,
        is_array: bool = False,
    ) -> None:
        if is_reached is False:
            return
        if is_reached and all(word.is_known for word in value):
            values = [word.value for word in value]
            shell.variables[name] = values if is_array else "".join(values)
        else:
            shell.variables.pop(name, None)
        is_passed_on = name in shell.exported and name not in shell.variables
        shell.preparations.append(_Preparation(text, None if is_passed_on else frozenset([name])))

    def _statement(
        self, text: str, statement: Statement, words: list[ShellWord], shell: _Shell, is_reached: bool | None
    ) -> None:
        written = text[statement.words[0][0][0] : statement.end].strip()
        written = re.sub(r"^(?:(?:then|else|do|\{)\s+)+", "", written)
        prefixes, settings = list[str](), dict[str, ShellWord]()
        while words and (words[0].value in _PREFIXES or _ASSIGNMENT.match(words[0].written)):
            if words[0].value in _LAUNCHERS and words[1:] and words[1].value.startswith("-"):
                break  # With options of its own, it stays a part of the command.
            word, words = words[0], words[1:]
            name, equals, value = word.value.partition("=")
            settings |= {name: word._replace(value=value)} if equals else {}
            prefixes.append(word.value)
        if not words or "export" in prefixes:
            shell.exported.update([*settings, *(word.value for word in words)] if "export" in prefixes else ())
            for name, word in settings.items():
                self._assign(name, [word], shell, is_reached, written)
        elif words[0].value == "read" and len(words) > 1:
            is_array = any(re.fullmatch(r"-\w*a", word.value) for word in words)
            self._assign(words[-1].value, _input(text, statement, shell), shell, is_reached, written, is_array)
        elif words[0].value == "cd" and len(words) == 2:
            _change_folder(words[1], shell)
        elif words[0].value not in ("set", "echo") or statement.redirections or statement.separator == "|":
            inner, runs = shell.child(), len(self.runs)
            for name, word in settings.items():
                inner.exported.add(name)
                self._assign(name, [word], inner, True, f"export {word.written}")
            self._command(words, inner)
            if len(self.runs) == runs:
                shell.preparations.append(_Preparation(written, None))
            elif any(run.test for run in self.runs[runs:]):
                shell.tested_after = len(shell.preparations)

    def _command(self, words: list[ShellWord], shell: _Shell) -> None:
        runs, is_shell = len(self.runs), posixpath.basename(words[0].value) in ("bash", "sh")
        if container := docker_run(words, shell.environment):
            on_host = self._needed(shell, " ".join(container.options))
            inside = _Shell(
                {**container.environment}, set(container.environment), "", [], container, on_host, shell.depth
            )
            if container.command:
                self._command(container.command, inside)
            return
        inline = next((at for at, word in enumerate(words[:-1]) if re.fullmatch(r"-\w*c", word.value)), None)
        if is_shell and inline:
            shell.is_login = any(re.fullmatch(r"-\w*l\w*|--login", word.value) for word in words[1 : inline + 1])
            self.read(words[inline + 1].value, shell)
            return
        invoked = list(invocations(words, shell.folder, self._reading)) if shell.folder != HOLE else []
        for each in invoked:
            if not any(HOLE in word.value for word in words):
                self._found(each, shell)
            elif each.test in " ".join(word.value for word in words):
                self._skip(f"a part of the command for {each.test} is known only when the job runs")
                self.runs.append(FoundRun(test=each.test, is_read=False))
        script = next((word for word in words[is_shell:] if not word.value.startswith("-")), words[0])
        file = self._reading.files.get(path_of(script, shell.folder))
        if len(self.runs) == runs and file and file.language == "shell" and (is_shell or "/" in script.value):
            self._reading.visited.add(file.path)
            self.read(file.text, replace(shell, script=file.path))
        if len(self.runs) == runs and chooses_its_tests(words):
            text = " ".join(word.value for word in words)
            start = re.split(r" (?:-[^m]|\w+=)", text)[0]  # Jobs that differ only in options are said once.
            self._skip(f"`{excerpt(start if ' ' in start else text)}` chooses its tests when it runs")
            self.runs.append(FoundRun(test=None, machine=self._container(shell)))
        if len(self.runs) == runs:
            for message in unread_tests(words, shell.folder, self._reading):
                self._skip(message)

    def _found(self, command: InvokedTest, shell: _Shell) -> None:
        before, environment = self._needed(shell, command.template), shell.environment
        gpus = as_count(environment.get("NUM_GPUS")) if command.gpus is None else command.gpus
        kept = "\n".join([*before, command.template])
        if shell.script and _OWN_ARGUMENTS.search(kept):
            self._skip(f"{shell.script} needs its own name or arguments, so its commands cannot be taken out of it")
            self.runs.append(FoundRun(test=command.test, is_read=False))
            return

        def is_plumbing(name: str, value: str) -> bool:
            """It only brings the script what the command now says itself."""
            is_said = value == command.arguments or posixpath.basename(value) == posixpath.basename(command.test)
            return is_said and any(_uses(text, name) for text in self._texts) and not _uses(kept, name)

        environment = {name: value for name, value in environment.items() if not is_plumbing(name, value)}
        if as_count(environment.get("NUM_GPUS")) == gpus:
            environment.pop("NUM_GPUS", None)
        machine = self._container(shell)
        machine.command, machine.before, machine.login_shell = command.template, before, shell.is_login
        run = FoundRun(test=command.test, folder=command.folder, arguments=command.arguments, gpus=gpus)
        run.environment, run.machine = environment, machine
        self.runs.append(run)

    def _container(self, shell: _Shell) -> Machine:
        if shell.container is None:
            return Machine()
        image = re.sub(r"\$\{\w+:?-([^}]+)\}", r"\1", shell.container.image.value)
        if not is_image(image):
            self._skip(f"the image `{excerpt(image)}` is known only when the job runs")
        for option in (option for option in shell.container.options if HOLE in option):
            self._skip(f"the container's option `{excerpt(option)}` is known only when the job runs")
        options = " ".join(option for option in shell.container.options if HOLE not in option)
        return Machine(image=image if is_image(image) else None, container_options=options, on_host=shell.on_host)

    def _needed(self, shell: _Shell, later: str) -> list[str]:
        """What has to come before the text `later`. An assignment does only if something that is kept uses it."""
        kept: list[str] = []
        for text, assigns in reversed(shell.preparations):
            if not text or (
                assigns is not None and not any(_uses(it, name) for it in (later, *kept) for name in assigns)
            ):
                continue
            if HOLE in text:
                self._skip(f"`{excerpt(text)}` holds a value that is known only when the job runs")
            else:
                kept.append(text)
        return kept[::-1]


def _change_folder(word: ShellWord, shell: _Shell) -> None:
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
        shell.preparations.append(_Preparation(f"cd {shlex.quote(way)}", None))
        shell.folder = folder


def _opened_files(text: str, statements: list[Statement]) -> list[_Preparation]:
    """The file that `( flock 9; ... ) 9>FILE` holds open must be open when a test is taken out of the brackets."""
    if len(statements) < 2 or not (match := _OPENS_A_FILE.search(text[statements[-2].end : statements[-1].end])):
        return []
    return [_Preparation(f"exec {match[1]}", None)]


def _is_one_line(statements: list[Statement]) -> bool:
    """Such a command is kept as `_statement` saw it."""
    first = statements[0]
    return len(statements) == 1 and first.separator != "&" and not {"<<", "<<-"} & {*first.redirections.values()}


def _uses(text: str, variable: str) -> bool:
    return re.search(rf"\$\{{?{re.escape(variable)}\b", text) is not None


def _words(text: str, statement: Statement, shell: _Shell) -> list[ShellWord]:
    is_test = any(text[word[0][0] : word[-1][1]] == "[[" for word in statement.words[:2])
    return [
        word
        for parts in statement.arguments
        for word in expanded(text, parts, shell.variables, split=not (is_test or _ASSIGNMENT.match(text, *parts[0])))
    ]


def _input(text: str, statement: Statement, shell: _Shell) -> list[ShellWord]:
    """The words that `read` gets from `<<< WORD`, `< <(echo WORD)` or `< <(printf FORMAT WORD)`."""
    for index, operator in statement.redirections.items():
        parts = statement.words[index] if index < len(statement.words) else []
        if parts and operator == "<" and re.match(r"<\((?:echo|printf) ", text[parts[0][0] :]):
            operator, parts = "<<<", Lexer(text, parts[0][0] + 2, parts[-1][1] - 1).statements[0].words[-1]
        if parts and operator == "<<<":
            words = expanded(text, parts, shell.variables, split=False)
            return [word._replace(value=each) for word in words for each in word.value.split()]
    return [ShellWord("", False, "")]


def _nesting(text: str, statement: Statement) -> int:
    change = 0 if statement.is_pattern else (statement.separator == "(") - (statement.separator == ")")
    for word in (text[parts[0][0] : parts[-1][1]] for parts in statement.words):
        if word not in _KEYWORDS or statement.is_array:
            break
        change += (word in _OPENERS) - (word in _CLOSERS)
    return change


def _body(text: str, statements: list[Statement]) -> list[Statement]:
    """Those up to the end of the compound command that has just begun."""
    depth = 1
    for index, statement in enumerate(statements):
        if (depth := depth + _nesting(text, statement)) <= 0:
            return statements[:index]
    return statements


def _whole_commands(text: str, statements: list[Statement]) -> Iterator[list[Statement]]:
    group: list[Statement] = []
    depth, is_continued = 0, False
    for statement in statements:
        if statement.words or statement.separator in ("(", ")"):
            group.append(statement)
            is_continued = statement.separator in ("&&", "||", "|", ")")
        elif group and group[-1].separator == ")":
            is_continued = statement.separator in ("&&", "||", "|")
        depth += _nesting(text, statement)
        if group and depth <= 0 and not is_continued:
            yield group
            group, depth = [], 0
    yield from [group] if group else []


def _not(value: bool | None) -> bool | None:
    return None if value is None else not value


def _all(values: Iterator[bool | None] | list[bool | None]) -> bool | None:
    found = set(values)
    return False if False in found else None if None in found else True

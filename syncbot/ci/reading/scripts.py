"""Follows a job's shell text to the tests that it runs, through variables, conditions, containers and other scripts."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import islice, takewhile

from syncbot.ci.reading.compounds import KEYWORDS, ScriptShape, body_of, nesting, whole_commands
from syncbot.ci.reading.containers import docker_run
from syncbot.ci.reading.found import HOLE, FoundRun, PipelineReading, as_count
from syncbot.ci.reading.invocations import (
    InvokedTest,
    chooses_its_tests,
    invocations,
    path_of,
    unread_tests,
    with_gpu_count,
)
from syncbot.ci.reading.listings import globbed, listed, spelt_out
from syncbot.ci.reading.shell_state import (
    ASSIGNMENT,
    Preparation,
    ShellState,
    change_folder,
    input_of,
    opened_files,
    words_of,
)
from syncbot.ci.reading.shell_words import ShellWord, is_condition, truth
from syncbot.ledgers.suites import Machine, is_image
from syncbot.text.shell.words import Lexer, Statement, lexers
from syncbot.text.wording import excerpt

_LAUNCHERS = ("sudo", "exec", "env", "time")
_PREFIXES = (*_LAUNCHERS, "export", "local", "readonly", "declare")
_OWN_ARGUMENTS = re.compile(r"\$\{?(?:[\d@*]|BASH_SOURCE)")
_ONLY_FOR_THE_SHELL = re.compile(r"(?:cd|popd|exit|true|:)(?:\s|$)")
_JUMPS = ("exit", "return", "continue", "break", "false", "true", ":")
_MUST_PASS = "so a test that was allowed to fail now must pass, unless you give it `may_fail`"
_MOST_NESTING = 8
_MOST_STATEMENTS = 20_000


def runs_in(
    script: str, environment: Mapping[str, str], reading: PipelineReading, skip: Callable[[str], None]
) -> list[FoundRun]:
    """Each has the part of its machine that the script tells: the container, the command and what comes before it."""
    reader = _ScriptReader(reading, skip)
    reader.read(script, ShellState(dict(environment), set(environment)))
    return reader.runs


class _ScriptReader:
    def __init__(self, reading: PipelineReading, skip: Callable[[str], None]) -> None:
        self.runs: list[FoundRun] = []
        self._reading = reading
        self._skip = skip
        self._budget = _MOST_STATEMENTS
        self._texts: list[str] = []

    def read(self, text: str, shell: ShellState) -> None:
        if shell.depth > _MOST_NESTING:
            return
        self._texts.append(text)
        lexer = Lexer(text, 0, len(text))
        shell.shape, shell.passed_over, shell.ignores_failures = ScriptShape(text, lexer.statements), set(), False
        for statements in whole_commands(text, lexer.statements):
            runs, earlier = len(self.runs), len(shell.preparations)
            opened = opened_files(text, statements)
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
            shell.preparations[earlier:] = [Preparation(text[start:end].strip(), names)]
        later = [] if shell.tested_after is None else shell.preparations[shell.tested_after :]
        for each in later:
            if each.assigns is None and not _ONLY_FOR_THE_SHELL.match(each.text):
                self._skip(f"`{excerpt(each.text)}` comes after the last test, and is not kept")

    def _follow(self, text: str, statements: list[Statement], shell: ShellState, is_reached: bool | None) -> None:
        """`is_reached` is None where it depends on something that is not known."""
        branches: list[list[bool | None]] = []  # for each open `if`: is this branch taken, and was an earlier one
        chained: bool | None = True
        index = 0
        while index < len(statements) and self._budget > 0:
            statement, index, self._budget = statements[index], index + 1, self._budget - 1
            if statement.start in shell.passed_over:
                chained = True
                continue
            words = words_of(text, statement, shell)
            keywords = []
            while words and words[0].written in KEYWORDS:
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
            if here is not False and {"if", "elif", "while", "until"}.intersection(keywords):
                self._condition(text, statements[index - 1 :], words, shell)
            if branches and ("if" in keywords or "elif" in keywords):
                branches[-1][0] = _all([branches[-1][0], truth(words) if is_plain else None])
            elif "for" in keywords:
                body = body_of(text, statements[index:])
                index += len(body)
                self._loop(text, words, body, shell, here)
            elif "case" in keywords or "while" in keywords or "until" in keywords:
                body = body_of(text, statements[index:])
                index += len(body)
                self._follow(text, body, shell, _all([here, None]))
            elif statement.separator == "(" and len(words) == 1 and words[0].value.endswith("="):
                items = self._files(words_of(text, statements[index], shell), shell) if index < len(statements) else []
                index += 1
                self._assign(words[0].value[:-1], items, shell, here, "", is_array=True)
            elif words and here is not False and not statement.is_pattern and not is_condition(words):
                index += self._list(text, statements[index - 1 :], words, shell, here)
                is_plain = statements[index - 1].separator not in ("&&", "||")
            outcome = truth(words) if is_condition(words) else True if statement.separator == "&&" else None
            chained = True if is_plain else _all([chained, outcome]) if statement.separator == "&&" else _not(outcome)

    def _loop(
        self, text: str, words: list[ShellWord], body: list[Statement], shell: ShellState, is_reached: bool | None
    ) -> None:
        earlier, tested = len(shell.preparations), len(self.runs)
        for word in self._files(words[2:], shell):
            if len(self.runs) > tested:  # each test is a job of its own, which needs only its own round
                del shell.preparations[earlier:]
            setting = f"{words[0].value}={word.shell}" if word.is_known else ""
            self._assign(words[0].value, [word], shell, True, setting)
            self._follow(text, body, shell, is_reached)

    def _files(self, words: list[ShellWord], shell: ShellState) -> list[ShellWord]:
        """With the files of the repository in the place of each wildcard and listing."""
        found: list[ShellWord] = []
        single = (each for it in words for each in spelt_out(it))
        for word in (each for it in single for each in listed(it, shell.folder, self._reading.files)):
            paths = globbed(word.value, shell.folder, self._reading.files) if re.search(r"[*?[]", word.value) else []
            found += [word._replace(value=path) for path in paths] or [word]
        return found

    def _condition(self, text: str, statements: list[Statement], words: list[ShellWord], shell: ShellState) -> None:
        """A test that `if` or `until` asks becomes a job, without the commands that depend on its result."""
        words = words[1:] if words and words[0].value == "!" else words
        if not words or is_condition(words) or words[0].value == "read":
            return
        runs = len(self.runs)
        self._statement(text, statements[0], words, shell.child(), True)
        if len(self.runs) > runs:
            asked = excerpt(text[statements[0].start : statements[0].end])
            self._skip(f"what follows from `{asked}` is not kept, {_MUST_PASS}")
            body = [each for each in body_of(text, statements[1:]) if not self._finds_a_test(text, each, shell)]
            shell.passed_over.update(each.start for each in body)

    def _finds_a_test(self, text: str, statement: Statement, shell: ShellState) -> bool:
        words = [word for word in words_of(text, statement, shell) if word.written not in KEYWORDS]
        found = words and any(invocations(words, shell.folder, self._reading))
        return bool(found or (words and chooses_its_tests(words, shell.folder, self._reading)))

    def _list(
        self, text: str, statements: list[Statement], words: list[ShellWord], shell: ShellState, is_reached: bool | None
    ) -> int:
        """Reads the first statement, with what `||` or `|` join to it. It returns how many more it has taken."""
        first, runs, earlier = statements[0], len(self.runs), len(shell.preparations)
        self._statement(text, first, words, shell, is_reached)
        if len(self.runs) == runs:
            self._substitutions(text, first, shell)
        if len(self.runs) > runs:
            self._failure(first, self.runs[runs:], shell)
            return 0
        if first.separator not in ("||", "|") or not any(it.assigns is None for it in shell.preparations[earlier:]):
            return 0
        last = shell.shape.last_of_list(first)
        joined = list(takewhile(lambda each: each.start <= last.start, statements[1:]))
        if last.separator == ")" or any(self._finds_a_test(text, each, shell) for each in joined):
            return 0
        if sum(nesting(text, each) for each in joined):
            return 0
        shell.preparations[earlier:] = [Preparation(_without_keywords(text[first.words[0][0][0] : last.end]), None)]
        return len(joined)

    def _substitutions(self, text: str, statement: Statement, shell: ShellState) -> None:
        """Names the tests that run inside `$(...)`."""
        inner = islice(lexers(text, (statement.start, statement.end)), 1, None)
        for each in (each for lexer in inner for each in lexer.statements):
            words = words_of(text, each, shell)
            if words and any(invocations(words, shell.folder, self._reading)):
                self._chooser(f"`{excerpt(text[each.start : each.end])}` runs its tests inside `$(...)`", shell)

    def _failure(self, statement: Statement, runs: list[FoundRun], shell: ShellState) -> None:
        """Carries over whether these may fail, or says that this is not known."""
        is_decided = False
        for fallback in shell.shape.fallbacks(statement):
            shell.passed_over.update(each.start for each in fallback.statements)
            shown = f"`|| {excerpt(fallback.text)}`"
            if fallback.outcome == "unknown" and not is_decided:
                self._skip(f"{shown} is not kept, {_MUST_PASS}")
            elif not fallback.is_plain:
                self._skip(f"{shown} is not kept, but for whether the test may fail")
            for run in runs if fallback.outcome == "succeeds" and not is_decided else ():
                run.may_fail = True
            is_decided = is_decided or "exit" in fallback.text or fallback.outcome != "fails"
        if shell.ignores_failures and not is_decided:
            self._skip(f"`set +e` is not kept, {_MUST_PASS}")

    def _assign(
        self,
        name: str,
        value: list[ShellWord],
        shell: ShellState,
        is_reached: bool | None,
        text: str,
        is_array: bool = False,
    ) -> None:
        if is_reached is False:
            return
        if name.endswith("+"):
            name, earlier = name[:-1], shell.variables.get(name[:-1])
            held = earlier if isinstance(earlier, list) else [earlier or ""]
            value = [*(ShellWord(each, earlier is not None, each) for each in held), *value]
        if is_reached and all(word.is_known for word in value):
            values = [word.value for word in value]
            shell.variables[name] = values if is_array else "".join(values)
        else:
            shell.variables.pop(name, None)
        is_passed_on = name in shell.exported and name not in shell.variables
        shell.preparations.append(Preparation(text, None if is_passed_on else frozenset([name])))

    def _statement(
        self, text: str, statement: Statement, words: list[ShellWord], shell: ShellState, is_reached: bool | None
    ) -> None:
        written = _without_keywords(text[statement.words[0][0][0] : statement.end])
        prefixes, settings = list[str](), dict[str, ShellWord]()
        while words and (words[0].value in _PREFIXES or ASSIGNMENT.match(words[0].written)):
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
            self._assign(words[-1].value, input_of(text, statement, shell), shell, is_reached, written, is_array)
        elif words[0].value == "cd" and len(words) == 2:
            change_folder(words[1], shell)
        elif words[0].value == "set" and (switch := re.search(r" ([+-])(?:[a-z]*e|o errexit)", written)):
            shell.ignores_failures = switch[1] == "+"
        elif words[0].value not in ("set", "echo", *_JUMPS) or statement.redirections or statement.separator == "|":
            inner, runs = shell.child(), len(self.runs)
            for name, word in settings.items():
                inner.exported.add(name)
                self._assign(name, [word], inner, True, f"export {word.written}")
            self._command([each for it in words for each in listed(it, shell.folder, self._reading.files)], inner)
            if len(self.runs) == runs:
                shell.preparations.append(Preparation(written, None))
            elif any(run.test for run in self.runs[runs:]):
                shell.tested_after = len(shell.preparations)

    def _command(self, words: list[ShellWord], shell: ShellState) -> None:
        runs, is_shell = len(self.runs), posixpath.basename(words[0].value) in ("bash", "sh")
        if container := docker_run(words, shell.environment):
            on_host = self._needed(shell, " ".join([*container.options, *(it.shell for it in container.wrapper)]))
            inside = ShellState(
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
        is_shell = is_shell or words[0].value in ("source", ".")
        script = next((word for word in words[is_shell:] if not word.value.startswith("-")), words[0])
        file = self._reading.files.get(path_of(script, shell.folder))
        if len(self.runs) == runs and file and file.language == "shell" and (is_shell or "/" in script.value):
            self._reading.visited.add(file.path)
            self.read(file.text, replace(shell, script=file.path))
        if len(self.runs) == runs and chooses_its_tests(words, shell.folder, self._reading):
            text = " ".join(word.value for word in words)
            start = re.split(r" (?:-[^m]|\w+=)", text)[0]  # Jobs that differ only in options are said once.
            self._chooser(f"`{excerpt(start if ' ' in start else text)}` chooses its tests when it runs", shell)
        if len(self.runs) == runs:
            for message in unread_tests(words, shell.folder, self._reading):
                self._skip(message)

    def _chooser(self, message: str, shell: ShellState) -> None:
        self._skip(message)
        self.runs.append(FoundRun(test=None, machine=self._container(shell), unknown=message))

    def _found(self, command: InvokedTest, shell: ShellState) -> None:
        before, environment = self._needed(shell, command.template), shell.environment
        outside = with_gpu_count(shell.container.wrapper)[1] if shell.container else None
        counts = (command.gpus, outside, as_count(environment.get("NUM_GPUS")))
        gpus = next((each for each in counts if each is not None), None)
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

    def _container(self, shell: ShellState) -> Machine:
        if shell.container is None:
            return Machine()
        image = re.sub(r"\$\{\w+:?-([^}]+)\}", r"\1", shell.container.image.value)
        if not is_image(image):
            self._skip(f"the image `{excerpt(image)}` is known only when the job runs")
        for option in (option for option in shell.container.options if HOLE in option):
            self._skip(f"the container's option `{excerpt(option)}` is known only when the job runs")
        options = " ".join(option for option in shell.container.options if HOLE not in option)
        machine = Machine(image=image if is_image(image) else None, container_options=options, on_host=shell.on_host)
        if HOLE in (wrapper := with_gpu_count(shell.container.wrapper)[0]):
            self._skip(f"`{excerpt(wrapper)}` holds a value that is known only when the job runs")
        machine.container_wrapper = wrapper if wrapper and HOLE not in wrapper else None
        return machine

    def _needed(self, shell: ShellState, later: str) -> list[str]:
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


def _is_one_line(statements: list[Statement]) -> bool:
    """Such a command is kept as `_statement` saw it."""
    first = statements[0]
    return len(statements) == 1 and first.separator != "&" and not {"<<", "<<-"} & {*first.redirections.values()}


def _without_keywords(text: str) -> str:
    return re.sub(r"^(?:(?:then|else|do|\{)\s+)+", "", text.strip())


def _uses(text: str, variable: str) -> bool:
    return re.search(rf"\$\{{?{re.escape(variable)}\b", text) is not None


def _not(value: bool | None) -> bool | None:
    return None if value is None else not value


def _all(values: Iterator[bool | None] | list[bool | None]) -> bool | None:
    found = set(values)
    return False if False in found else None if None in found else True

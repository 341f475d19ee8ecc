"""Tells whether one command runs tests, and splits it into the tests, their arguments and what wraps them."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from syncbot.ci.reading.found import HOLE, UNREAD_COMMAND, PipelineReading, as_count
from syncbot.ci.reading.listings import spelt_out
from syncbot.ci.reading.shell_words import ShellWord
from syncbot.rules.scope import is_within

_INTERPRETER = re.compile(r"python[\d.]*|(?:ba)?sh|torchrun|coverage|accelerate|deepspeed|\$\{?PYTHON\w*\}?")
_COLLECTORS = ("pytest", "py.test", "nosetests")
_STARTS_TESTS = re.compile(r"\b(?:pytest|unittest|tox|nox)\b")
_FEEDERS = frozenset({"xargs", "parallel", "-exec"})
_WILDCARD = re.compile(r"[*?[]")
_TASK_RUNNERS = ("make", "just", "invoke", "npm", "hatch", "cargo", "go", "bazel")
_RUNS_NO_TEST = re.compile(r"pip[\d.]*|apt(?:-get)?|conda|echo|printf|cat|cp|mv|rm|git|grep|sed|chmod|which|ls|pkill")
_TAKES_A_PATH = ("--ignore", "--deselect", "--cov", "--rootdir", "--confcutdir", "-c", "-k", "-m", "-p", "-o")
_COUNTS_GPUS = re.compile(r"--(?:n(?:um)?[-_]?)?gpus?(?:[-_]count|[-_]per[-_]node)?|--nproc[-_]per[-_]node")
_COUNTS = ("--count", "--num", "-n", "-c")


class InvokedTest(NamedTuple):
    test: str
    folder: str | None
    arguments: str
    template: str
    """With `{test}` and `{gpus}`, as the ledger's `command` has them."""
    gpus: int | None


def invocations(words: list[ShellWord], folder: str, reading: PipelineReading) -> Iterator[InvokedTest]:
    """`folder` is where the command runs."""
    names = [posixpath.basename(word.value) for word in words]
    if _runs_no_test(names) or _FEEDERS.intersection(names):
        return
    if (at := next((index for index, name in enumerate(names) if name in _COLLECTORS), None)) is not None:
        rest, targets = _collected(words[at + 1 :], folder, reading)
        for test, parent, node in targets:
            yield _command(words[: at + 1], test, parent, node, rest, folder)
        return
    for at, word in enumerate(words):
        if word.is_known and reading.is_named_as_test(word.value) and "*" not in word.value:
            if (at == 0 and "/" in word.value) or any(map(_INTERPRETER.fullmatch, names[:at])):
                yield _command(words[:at], path_of(word, folder), None, "", words[at + 1 :], folder)
            return


def _runs_no_test(names: list[str]) -> bool:
    """After pytest, `install` is a folder of tests."""
    leading = takewhile(lambda name: name not in _COLLECTORS, names[:4])
    return bool(_RUNS_NO_TEST.fullmatch(names[0])) or "install" in leading


def chooses_its_tests(words: list[ShellWord], folder: str, reading: PipelineReading) -> bool:
    """For a command in which no test was found: whether it seems to run some all the same."""
    names = [posixpath.basename(word.value) for word in words]
    if _runs_no_test(names):
        return False
    if {"tox", "nox", "unittest", *_COLLECTORS}.intersection(names):
        return True
    if _FEEDERS.intersection(names) and any(map(_INTERPRETER.fullmatch, names)):
        return True
    if runner := next((at + 1 for at, name in enumerate(names) if name in _TASK_RUNNERS), 0):
        return any(re.search(r"test|check$|^(?:ci|e2e)\b", name) for name in names[runner:])
    if "compose" in " ".join(names[:2]) and {"run", "up"}.intersection(names) and "test" in " ".join(names):
        return True
    if names[0] == "eval" or (not words[0].is_known and (len(words) == 1 or words[0].value.startswith(HOLE))):
        return any(not word.is_known for word in words) or _is_driver(words[-1], folder, reading)
    return any(_is_driver(each, folder, reading) for each in _programs(words))


def _programs(words: list[ShellWord]) -> Iterator[ShellWord]:
    """The words that may say what is run: the first if it is known, what an interpreter gets, and the text of `-c`."""
    yield from words[:1] if words[0].is_known or "test" in words[0].value.lower() else ()
    for at, word in enumerate(words[:-1]):
        if _INTERPRETER.fullmatch(posixpath.basename(word.value)):
            pairs = pairwise(words[at:])
            free = (it for before, it in pairs if not (it.value.startswith("-") or _is_a_setting(before, it)))
            yield from islice(free, 1)
        elif re.fullmatch(r"-\w*c", word.value) or words[at + 1].value.startswith("./"):
            yield words[at + 1]._replace(is_known=True)


def _is_a_setting(flag: ShellWord, word: ShellWord) -> bool:
    """As in `python -c TEXT` and `torchrun --nnodes 2`."""
    return flag.value == "-c" or (flag.value.startswith("--") and "=" not in flag.value and "/" not in word.value)


def _is_driver(program: ShellWord, folder: str, reading: PipelineReading) -> bool:
    """Whether it is computed, is named after tests, or is a command or a file of the repository that starts some."""
    if not program.is_known or "*" in program.value:
        return True
    if " " in program.value:
        return bool(_STARTS_TESTS.search(program.value))
    path = path_of(program, folder)
    file = reading.files.get(path) or reading.files.get(f"{path.replace('.', '/')}.py")
    name = posixpath.basename(file.path if file else path)
    if re.search(r"(?:tests?|suites?)\w*\.\w+$", name) and not (file and file.path != path):
        return True
    if file is None or is_within(file.path, reading.config.test_folder):
        return False
    return may_start_tests(file.text, reading)


def may_start_tests(text: str, reading: PipelineReading) -> bool:
    """For a file that is not followed."""
    lines = (line for line in text.split("\n") if not re.search(r"^\s*#|\binstall\b", line))
    folder = re.compile(rf"""(?:["']|\s|\./){re.escape(reading.config.test_folder)}["'/]""")
    return any(_STARTS_TESTS.search(line) or folder.search(line) for line in lines)


def unread_tests(words: list[ShellWord], folder: str, reading: PipelineReading) -> Iterator[str]:
    """For a command in which no test was found: what to say of each one that it may run all the same."""
    if _runs_no_test([posixpath.basename(word.value) for word in words]):
        return
    for before, word in pairwise([ShellWord("", True, ""), *words]):
        as_module = f"{word.value.replace('.', '/')}.py"
        for name in [as_module] if before.value == "-m" else word.value.split():
            path = path_of(word._replace(value=name), folder)
            is_run = before.value == "-m" or _INTERPRETER.fullmatch(posixpath.basename(before.value))
            if path in reading.files and reading.is_named_as_test(path):
                yield UNREAD_COMMAND.format(name)
            elif path in reading.files and is_run and is_within(path, reading.config.test_folder):
                yield f"{path} becomes no job of its own, since its name fits none of `ci.test_names`"


def path_of(word: ShellWord, folder: str) -> str:
    return posixpath.normpath(posixpath.join(folder, word.value))


def _collected(
    words: list[ShellWord], folder: str, reading: PipelineReading
) -> tuple[list[ShellWord], list[tuple[str, str | None, str]]]:
    """pytest's options, and each file that it collects, with the folder or the node that names it."""
    options, targets, ignored = [], [], []
    for before, word in pairwise([ShellWord("", True, ""), *(each for it in words for each in spelt_out(it))]):
        path, _, node = path_of(word, folder).partition("::")
        if before.value == "--ignore" or word.value.startswith("--ignore="):
            ignored.append(path_of(word._replace(value=word.value.removeprefix("--ignore=")), folder))
        is_path = path == "." or path in reading.files.folders or reading.is_named_as_test(path) or "*" in path
        is_free = not word.value.startswith("-") and before.value not in _TAKES_A_PATH
        if is_free and not word.is_known and not before.value.startswith("-"):
            return [], []
        if is_free and (is_path or (path in reading.files and path.endswith(".py"))):
            targets.append((path, node and f"::{node}"))
        else:
            options.append(word)
    if not (targets or all(word.is_known for word in options)):
        return [], []
    reading.ignored.update(ignored)
    found: list[tuple[str, str | None, str]] = []
    for path, node in targets or [(folder or ".", "")]:
        path = reading.config.test_folder if path == "." else path
        if path in reading.files or (path not in reading.files.folders and not _WILDCARD.search(path)):
            found.append((path, None, node))
            continue
        inside = [each for each in reading.files if is_within(each, path) or fnmatchcase(each, path)]
        tests = [each for each in inside if reading.is_named_as_test(each)]
        kept = [each for each in tests if each.endswith(".py") and not any(is_within(each, it) for it in ignored)]
        found += ((each, f"{path}/" if kept == tests and path in reading.files.folders else None, "") for each in kept)
    return options, found


def with_gpu_count(wrapper: list[ShellWord]) -> tuple[str, int | None]:
    """As shell text, with `{gpus}` in the place of the number of GPUs that it asks for; and that number."""
    texts, gpus = [word.shell for word in wrapper], None
    is_about_gpus = any(re.search("(?i)gpu|lock", word.value) for word in wrapper)
    for index, word in enumerate(wrapper[1:], 1):
        flag, equals, value = word.value.rpartition("=")
        flag = flag if equals else wrapper[index - 1].value
        is_count = _COUNTS_GPUS.fullmatch(flag) or (is_about_gpus and (flag in _COUNTS or "gpu" in flag.lower()))
        if is_count and as_count(value) is not None:
            texts[index], gpus = f"{flag}={{gpus}}" if equals else "{gpus}", int(value)
            break
    return " ".join(texts), gpus


def _command(
    wrapper: list[ShellWord], test: str, parent: str | None, node: str, rest: list[ShellWord], folder: str
) -> InvokedTest:
    start, gpus = with_gpu_count(wrapper)
    texts = [start] if start else []
    way_up = "../" * len(folder.split("/")) if folder else "" if wrapper else "./"
    texts.append(f"{way_up}{{test}}{shlex.quote(node) if node else ''}")
    if not all(word.is_known for word in rest):  # arguments are quoted, so only the command can hold a variable
        texts, rest = [*texts, *(word.shell for word in rest)], []
    return InvokedTest(test, parent, shlex.join(word.value for word in rest), " ".join(texts), gpus)

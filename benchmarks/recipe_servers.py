"""Reads the commands with which a file starts a server by itself. The file is never run.

It shares no code with the translation that it is used to judge.
"""

import ast
import re
import shlex
from collections.abc import Iterator

UPSTREAM_SERVER = "sglang.launch_server"
FORK_SERVER = "vllm.entrypoints.cli.main"
UNKNOWN = "2"
"""Stands for what is known only at run time: a port, a size or a name."""


def commands_in(path: str, text: str, module: str) -> list[list[str]]:
    """The words after the module, in each command that runs it."""
    commands = _in_python(text, module) if path.endswith(".py") else _in_shell(text, module)
    return [words[words.index(module) + 1 :] for words in commands]


def _in_shell(text: str, module: str) -> Iterator[list[str]]:
    for command in re.finditer(rf"-m {re.escape(module)}(?:\\\n|[^\n>&|;`])*", text):
        words = shlex.split(re.sub(r"\$\{?\w+\}?", UNKNOWN, command[0].replace("\\\n", " ")))
        yield [word for word in words if word != "..."]


def _in_python(text: str, module: str) -> Iterator[list[str]]:
    """A list, with all that its function adds to its variable under any condition."""
    for function in (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef)):
        nodes = list(ast.walk(function))
        for command in (node for node in nodes if isinstance(node, ast.List) and module in _words(node)):
            names = [
                ast.unparse(node.targets[0]) for node in nodes if isinstance(node, ast.Assign) and node.value is command
            ]
            added = (
                node.value for node in nodes if isinstance(node, ast.AugAssign) and ast.unparse(node.target) in names
            )
            yield [word for part in (command, *added) for word in _words(part)]


def _words(items: ast.expr) -> list[str]:
    return [str(item.value) if isinstance(item, ast.Constant) else UNKNOWN for item in getattr(items, "elts", ())]


def upstream_gpus(words: list[str]) -> int:
    """As SGLang's data-parallel controller counts them."""

    def size(*flags: str) -> int:
        return next((int(words[words.index(flag) + 1]) for flag in flags if flag in words), 1)

    replicas = 1 if "--enable-dp-attention" in words else size("--dp", "--dp-size", "--data-parallel-size")
    return (
        replicas * size("--tp", "--tp-size", "--tensor-parallel-size") * size("--pp-size", "--pipeline-parallel-size")
    )

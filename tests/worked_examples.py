"""Runs the `console` blocks of the manual, as a reader would type them.

A command starts with `$ `, and may have a here-document. It must exit with 0, unless it ends in `# exits with N`.
The lines after it are its whole output, in which `...` stands for whole lines or for a part of one.
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

_STEP = re.compile(r"^\$ ((?:.*<<'(\w+)'\n(?:.*\n)*?\2|.*))\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
_COMMIT_OR_DATE = re.compile(r"\b(?:[0-9a-f]{7,40}|\d{4}-\d\d-\d\d)\b")


class Step(NamedTuple):
    command: str
    status: int
    shown: str


def read_steps(block):
    assert block.startswith("$ "), block
    for command, _, shown in _STEP.findall(block):
        status = re.search(r"# exits with (\d)$", command)
        yield Step(command, int(status[1]) if status else 0, shown)


def run_steps(steps, folder):
    """The exit status and the output of each step. They share one shell, so that `cd` lasts."""
    script = "".join(f"{step.command}\nprintf '\\0%d\\0' $?\n" for step in steps)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    output = subprocess.check_output(
        ["bash", "-c", script],
        cwd=folder,
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        stderr=subprocess.STDOUT,
        text=True,
    )
    return [(int(status), printed) for printed, status in re.findall(r"([^\0]*)\0(\d+)\0", output)]


def is_shown(printed, shown):
    printed, shown = (_COMMIT_OR_DATE.sub("*", text) for text in (printed, shown))
    pattern = "".join(
        r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        for line in shown.splitlines()
    )
    return re.fullmatch(pattern, printed) is not None

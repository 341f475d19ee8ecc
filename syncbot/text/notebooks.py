"""Tells what a person wrote in a Jupyter notebook from what running it left there."""

import re

from syncbot.text.source import SourceFile

_SOURCE = re.compile(r'^ *"source": (?:\[\n(?: *".*\n)*|.*\n)', re.MULTILINE)


def generated_lines(file: SourceFile) -> set[int]:
    """Outputs, counts and metadata. There are none in another file, or in a notebook that is saved on one line."""
    written: set[int] = set()
    line, position = 1, 0
    for source in _SOURCE.finditer(file.text) if file.path.lower().endswith(".ipynb") else ():
        line, position = line + file.text.count("\n", position, source.start()), source.start()
        written.update(range(line, line + source[0].count("\n")))
    return set(range(1, len(file.lines) + 1)) - written if written else set()

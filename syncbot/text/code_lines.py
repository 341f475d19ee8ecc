"""A file's lines with what is only commentary taken out."""

import re

from syncbot.text.python.tokens import CodeMap
from syncbot.text.shell.scripts import without_comments
from syncbot.text.source import SourceFile

_HASH_COMMENT = re.compile(r"(?:^|(?<=\s))#(?!!).*")
_HAS_HASH_COMMENTS = ("docker", "yaml", "toml")


def code_lines(file: SourceFile) -> list[str]:
    """As many lines as the file has, stripped, and without comments and docstrings."""
    lines = file.lines
    if file.language == "python":
        lines = _python_code(file.text).split("\n")
    elif file.language == "shell":
        blanked = without_comments(file.text).split("\n")
        lines = [line if line.lstrip().startswith("#!") else code for line, code in zip(lines, blanked, strict=True)]
    elif file.language in _HAS_HASH_COMMENTS:
        lines = [_HASH_COMMENT.sub("", line) for line in lines]
    return [line.strip() for line in lines]


def _python_code(text: str) -> str:
    kept: list[str] = []
    position = 0
    for token in CodeMap(text).commentary():
        kept += text[position : token.start], "\n" * token.text.count("\n")
        position = token.end
    return "".join(kept) + text[position:]

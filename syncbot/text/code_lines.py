"""A file's lines with what is only commentary taken out."""

import ast
import re

from syncbot.text.source import SourceFile

_PYTHON_STRING_OR_COMMENT = re.compile(
    r"""(\#[^\n]*)
      | '''(?:[^\\]|\\.)*?''' | \"\"\"(?:[^\\]|\\.)*?\"\"\"
      | '(?:[^'\\\n]|\\.)*' | "(?:[^"\\\n]|\\.)*"
    """,
    re.VERBOSE | re.DOTALL,
)
_HASH_COMMENT = re.compile(r"(?:^|(?<=\s))#(?!!).*")
_HAS_HASH_COMMENTS = ("shell", "docker", "yaml", "toml")


def code_lines(file: SourceFile) -> list[str]:
    """As many lines as the file has, stripped, and without comments and docstrings."""
    lines = file.lines
    if file.language == "python":
        lines = _PYTHON_STRING_OR_COMMENT.sub(lambda match: "" if match[1] else match[0], file.text).split("\n")
        for docstring in _docstrings(file.syntax.body) if file.syntax else ():
            for index in range(docstring.lineno - 1, min(docstring.end_lineno or 0, len(lines))):
                lines[index] = ""
    elif file.language in _HAS_HASH_COMMENTS:
        lines = [_HASH_COMMENT.sub("", line) for line in lines]
    return [line.strip() for line in lines]


def _docstrings(body: list[ast.stmt]) -> list[ast.stmt]:
    found: list[ast.stmt] = []
    for node in body:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
            found.append(node)
        elif isinstance(inner := getattr(node, "body", None), list):
            found += _docstrings(inner)
    return found

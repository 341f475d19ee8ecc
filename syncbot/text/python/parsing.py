"""Parses Python with the standard parser."""

import ast
import re
import warnings
from itertools import accumulate

from syncbot.system.encoding import encode, parsable_copy, without_byte_order_mark

LINE_END = re.compile(r"\r\n|\r|\n")
"""As Python and LibCST have it. For git, and so in every report, a lone carriage return ends no line."""

_LONE_RETURN = re.compile(r"\r(?!\n)")


def parse_or_fault(source: str | bytes, *, git_lines: bool = True) -> ast.Module | SyntaxError | None:
    """The syntax tree, or why there is none; None for code that is nested too deeply to tell.

    Bytes are decoded as Python does it, by their coding line. Text is taken as it is.
    """
    parsed: ast.Module | SyntaxError
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = ast.parse(source if isinstance(source, bytes) else parsable_copy(without_byte_order_mark(source)))
    except SyntaxError as error:
        parsed = error
    except (ValueError, RecursionError, MemoryError):
        return None
    text = source.decode("latin-1") if isinstance(source, bytes) else source
    if git_lines and _LONE_RETURN.search(text):
        _number_as_git_does(parsed, text)
    return parsed


def _number_as_git_does(parsed: ast.Module | SyntaxError, text: str) -> None:
    numbers = list(accumulate((end != "\r" for end in LINE_END.findall(text)), initial=1))
    for node in ast.walk(parsed) if isinstance(parsed, ast.Module) else [parsed]:
        for field in ("lineno", "end_lineno"):
            if line := getattr(node, field, None):
                setattr(node, field, numbers[min(line, len(numbers)) - 1])


def parse_python(source: str | bytes, *, git_lines: bool = True) -> ast.Module | None:
    parsed = parse_or_fault(source, git_lines=git_lines)
    return parsed if isinstance(parsed, ast.Module) else None


def statement_shapes(tree: ast.Module | None) -> list[str] | None:
    """Each top-level statement without its layout and comments; None without a tree, or for one that is too deep."""
    try:
        return [ast.dump(statement) for statement in tree.body] if tree else None
    except (RecursionError, ValueError):
        return None


def is_same_code(one: str, other: str) -> bool | None:
    """Whether two texts differ in layout and comments at most; None if either cannot be read."""
    # As bytes, since in text one letter stands in for all the bytes that cannot be decoded.
    first, second = (statement_shapes(parse_python(encode(text))) for text in (one, other))
    return None if first is None or second is None else first == second


def compiles(text: str) -> bool:
    """Stricter than parsing: a repeated keyword parses, and so does a late import from `__future__`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return bool(compile(parsable_copy(without_byte_order_mark(text)), "", "exec", dont_inherit=True))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False

"""Parses Python with the standard parser."""

import ast
import warnings

from syncbot.system.encoding import parsable_copy, without_byte_order_mark


def parse_or_fault(source: str | bytes) -> ast.Module | SyntaxError | None:
    """The syntax tree, or why there is none; None for code that is nested too deeply to tell.

    Bytes are decoded as Python does it, by their coding line. Text is taken as it is.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source if isinstance(source, bytes) else parsable_copy(without_byte_order_mark(source)))
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError):
        return None


def parse_python(source: str | bytes) -> ast.Module | None:
    parsed = parse_or_fault(source)
    return parsed if isinstance(parsed, ast.Module) else None


def compiles(text: str) -> bool:
    """Stricter than parsing: a repeated keyword parses, and so does a late import from `__future__`."""
    tree = parse_python(text)
    try:
        with warnings.catch_warnings(action="ignore"):
            return tree is not None and bool(compile(tree, "", "exec", dont_inherit=True))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False

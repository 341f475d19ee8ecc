"""The options that a Python file defines on a parser."""

import re
from collections.abc import Iterator
from itertools import takewhile

from syncbot.rewrite.draft import Splice
from syncbot.rules.kinds.flag import snake
from syncbot.text.python.tokens import Token, arguments_after

DEFINITION = re.compile(r"""(add_argument|option)\(\s*(?:["']-[\w-]+["'],\s*)*?["'](?P<flag>--[\w-]+)["']""")


def with_a_destination(text: str, definition: re.Match[str]) -> list[Splice] | None:
    """The edit that spells out an option's attribute, which can then be renamed while the option stays.

    None where that cannot be done: the parser is not argparse's, or some arguments cannot be seen.
    """
    given = list(arguments_after(text, definition.end(1)))
    if definition[1] != "add_argument" or any(token.text == "*" for token in given):
        return None
    if any(token.text == "dest" for token in given):
        return []
    last = list(_leading_strings(given))[-1]
    own_line = re.search(r"\r?\n[ \t]*\Z", text[definition.start() : last.start])
    gap = own_line[0] if own_line else " "
    return [Splice(last.end, last.end, f",{gap}dest={last.quote}{snake(definition['flag'])}{last.quote}")]


def _leading_strings(given: list[Token]) -> Iterator[Token]:
    leading = takewhile(lambda token: token.kind == "string" or token.text == ",", given)
    return (token for token in leading if token.kind == "string")

"""One flag on each line: of a shell array, of a continued command, or of adjacent Python strings."""

import re

from syncbot.merge.resolving.lists import COMMENT, all_match, key_matcher, merge_items
from syncbot.merge.resolving.resolver import Answer, Resolver
from syncbot.merge.resolving.site import Site
from syncbot.rewrite.arguments.python_strings import decode_literals
from syncbot.system.encoding import encode
from syncbot.text.lines import split
from syncbot.text.python.tokens import tokens
from syncbot.text.shell.scripts import scripts
from syncbot.text.shell.words import Lexer
from syncbot.text.source import SourceFile

_IN_SHELL = key_matcher(r"\s*(--\w[\w-]*)(?:[\s=].*\s*)?")
_IN_PYTHON = key_matcher(rf"""\s*f?"(--\w[\w-]*)(?: (?:(?! --)[^"\\]|\\.)*)? "{COMMENT}""")
_SWITCH = re.compile(r"(?<=-)(?:(?:enable|disable|with|without)-)+")
"""The accounting knows `--no-`."""
_NUMBERS = re.compile(r"\s*--[\w-]+(?:\s+[\d.]+)+\s*")
_ENDS_A_FLAG = re.compile(r"""$|(?:f?["'])?--?[A-Za-z]|[)\];|&>`~]|2>|"?\$\{\w+\[@\]\}""")
"""The end of the list, another flag, a redirection, or an array of more flags."""


def resolve(site: Site) -> Answer | None:
    key_of = _IN_PYTHON if site.language == "python" else _IN_SHELL
    if not all_match(site, key_of):
        return None
    lines = [line for side in site.block for line in side]
    if site.language == "python":
        is_list = site.is_python_code() and all(
            _is_one_flag(decode_literals(line, [next(tokens(line))]).text) for line in lines
        )
    else:
        is_continued = site.above.endswith(("\\\n", "\\\r\n"))
        is_list = all(_is_one_flag(line, is_continued) for line in lines) and not _is_quoted(site)
    flags = {key_of(line) or "" for line in lines}
    has_opposites = len({_SWITCH.sub("", flag) for flag in flags}) < len(flags)
    return merge_items(site, key_of) if is_list and not has_opposites and not _is_followed_by_a_value(site) else None


def _is_followed_by_a_value(site: Site) -> bool:
    """The line after the block may be the value of its last flag, and nothing must come between the two."""
    following = (line.strip() for line in split(site.below))
    return not _ENDS_A_FLAG.match(next((line for line in following if line[:1] not in ("", "#")), ""))


def _is_one_flag(line: str, is_continued: bool = False) -> bool:
    """Whether a line holds a flag, its values, and nothing that bears on the lines around it."""
    text = line.rstrip("\r\n")
    if is_continued and not text.endswith(" \\"):
        return False
    text = text.removesuffix("\\") if is_continued else text
    lexer = Lexer(text, 0, len(text))
    statement, *others = lexer.statements
    if others or statement.redirections or not lexer.is_whole or (is_continued and lexer.comments):
        return False
    if is_continued and len(statement.words) > 2 - ("=" in text.split()[0]) and not _NUMBERS.fullmatch(text):
        return False  # the second word may be the command's own argument, after which flags mean something else
    ends_in_a_backslash = text[slice(*statement.words[-1][-1])].rstrip(" \t").endswith("\\")
    return not ends_in_a_backslash and not any(text[word[0][0]] == "-" for word in statement.words[1:])


def _is_quoted(site: Site) -> bool:
    """In a string or a here-document the lines may be anything, such as a help text."""
    number = site.above.count("\n") + 1
    file = SourceFile(site.path, encode(site.file_with(["--flag\n"])))
    if file.language not in ("shell", "docker", "markdown"):
        return False
    return any(line.number == number and line.code.startswith("_") for script in scripts(file) for line in script)


RESOLVER = Resolver(
    name="flag-list", settles="Both sides edited different flags of a list that has one on each line.", resolve=resolve
)

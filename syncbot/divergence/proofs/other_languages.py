"""The meaning of shell scripts, data files and Markdown pages."""

import json
import re
import tomllib

import yaml

from syncbot.divergence.proofs.meaning import Meaning, directives
from syncbot.text.language import Language
from syncbot.text.markdown import rendered
from syncbot.text.shell.scripts import without_comments
from syncbot.text.shell.words import Lexer, comment_spans

_HASH_COMMENT = re.compile(r"(?m)(?:^|(?<=[ \t]))#.*")
_TEMPLATE = re.compile(r"(?<!\$)\{\{|\{%|<%")
_SPACES_COUNT = re.compile(r"=~.*|\w\[[^\]\n]*\]")
"""In a regular expression and in an array's key, the shell reads spaces that are not quoted."""
_FRONT_MATTER = re.compile(r"(?s)\A(---|\+\+\+)\n.*?\n\1\n")
_VERBATIM = re.compile(r"(?s)(<(pre|code|script|style|textarea)\b.*?</\2>)|[ \t\n]+")
_BEYOND_COMMONMARK = re.compile(r"(?m)^(?:[ \t>]*(?::::|!!!|\?\?\?|===|\$\$|\[\^|\[!|[%:|]|\w[\w-]*:)| {4}|\t).*\n")
"""Lines to which one of Markdown's dialects may give a meaning of its own."""


def shell_meaning(text: str) -> Meaning | None:
    lexer = Lexer(text, 0, len(text))
    if not lexer.is_whole:
        return None
    commands = [
        ([text[word[0][0] : word[-1][1]] for word in each.words], each.redirections, each.separator, each.is_array)
        for each in lexer.statements
        if each.words or each.separator.strip()
    ]
    # The lexer does not keep which words touch an operator, and `10>x` is not `10 >x`.
    code = without_comments(text).replace("\\\n", "")
    pieces = re.findall(r"[^ \t\n]+", code), [each.rstrip() for each in _SPACES_COUNT.findall(code)]
    comments = comment_spans(text)
    return Meaning(
        code=(commands, pieces, [text[start:end] for start, end in lexer.heredocs]),
        proof="The shell reads the same words, operators and here-documents from both.",
        comments=[text[start:end] for start, end in comments],
        directives=directives(text, comments),
    )


def data_meaning(language: Language, text: str) -> Meaning | None:
    """A `#` in a string is taken for a comment. That is harmless, since the string is also part of the data."""
    if _TEMPLATE.search(text):
        return None
    try:
        data = _data(language, text)
    except (ValueError, RecursionError, yaml.YAMLError):
        return None
    comments = [] if language == "json" else list(_HASH_COMMENT.finditer(text))
    return Meaning(
        code=data,
        proof=f"Both load as the same {language.upper()}, with the keys in the same order.",
        comments=[comment[0] for comment in comments],
        directives=directives(text, (comment.span() for comment in comments)),
    )


def _data(language: Language, text: str) -> object:
    if language == "toml":
        return repr(tomllib.loads(text))
    if language == "json":
        return repr(json.loads(text, object_pairs_hook=tuple, parse_float=lambda number: number.encode()))
    fields = ("anchor", "tag", "implicit", "value", "version", "tags")
    events = yaml.parse(text, Loader=yaml.BaseLoader)
    return [(type(event), *(getattr(event, name, None) for name in fields)) for event in events]


def page_meaning(text: str) -> Meaning | None:
    if _TEMPLATE.search(text) or "$$" in text:
        return None
    page = _VERBATIM.sub(lambda match: match[1] or " ", rendered(text))
    front = _FRONT_MATTER.match(text)
    return Meaning(
        code=(page, front and front[0], _BEYOND_COMMONMARK.findall(text)), proof="Both render as the same page."
    )

"""Gives the method of a route to the `curl` command that requests it."""

import re
from collections.abc import Iterator

from syncbot.rewrite.arguments.model import Arguments, UnwritableError
from syncbot.rewrite.arguments.scan import scan
from syncbot.rewrite.draft import Draft, Splice

_CURL = re.compile(r"\bcurl\b")
_SWITCH = re.compile(r"-[sSfkvi]+|--(?:silent|show-error|fail|insecure|verbose|include)")
_TAKES_A_VALUE = re.compile(
    r"-[sSfkvi]*[Hmouw]|--(?:header|max-time|output|user|write-out|connect-timeout|retry|retry-delay|noproxy)"
)
_TAKES_THE_METHOD = re.compile(r"-[sSfkvi]*X|--request")
_TAKES_THE_BODY = re.compile(r"-d|--data|--data-raw|--json")


def curl_commands(draft: Draft) -> Iterator[tuple[Arguments, int]]:
    """Each command with the index of its `curl`."""
    for arguments in scan(draft, _CURL):
        yield from ((arguments, index) for index, word in enumerate(arguments.words) if word.text == "curl")


def with_method(arguments: Arguments, curl: int, position: int, method: str) -> list[Splice] | None:
    """The edits that make it send the method to the URL at an offset. None if a word of it is not understood."""
    words = arguments.words
    given, has_body, has_url = None, False, False
    indexes = iter(range(curl + 1, len(words)))
    for index in indexes:
        word = words[index]
        if word.start <= position < word.end:
            has_url = True
        elif _TAKES_THE_METHOD.fullmatch(word.text):
            given = next(indexes, None)
        elif _TAKES_A_VALUE.fullmatch(word.text) or _TAKES_THE_BODY.fullmatch(word.text):
            has_body = has_body or _TAKES_THE_BODY.fullmatch(word.text) is not None
            next(indexes, None)
        elif not (_SWITCH.fullmatch(word.text) or word.text == f"-X{method}"):
            return None
    if not has_url or not arguments.is_whole or (given and words[given].is_dynamic):
        return None
    if not given and (any(word.text == f"-X{method}" for word in words) or method == ("POST" if has_body else "GET")):
        return []
    try:
        if given:
            return [] if words[given].text == method else arguments.replace(given, given, [[[method]]])
        return arguments.replace(curl, curl, [[["curl"], ["-X"], [method]]])
    except UnwritableError:
        return None

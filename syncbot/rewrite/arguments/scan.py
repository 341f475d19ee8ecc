"""Finds the argument lists of a file."""

import re
from collections.abc import Iterator, Sequence

from syncbot.rewrite.arguments.decoded import HOLE, DecodedText
from syncbot.rewrite.arguments.model import Arguments
from syncbot.rewrite.arguments.python import scan_python
from syncbot.rewrite.arguments.shell import scan_prose, scan_shell
from syncbot.rewrite.arguments.yaml_keys import scan_yaml_keys
from syncbot.rewrite.draft import Draft
from syncbot.text.language import FREE_TEXT, Language


def scan(draft: Draft, trigger: re.Pattern[str], parents: Sequence[str] = ()) -> Iterator[Arguments]:
    """The commands that hold the trigger, and the mappings under any of the parent keys."""
    return scan_text(draft.text, draft.language, trigger, parents)


def scan_text(
    text: str, language: Language, trigger: re.Pattern[str], parents: Sequence[str] = ()
) -> Iterator[Arguments]:
    parents = [key for key in parents if re.search(rf"{re.escape(key)}[\"']? ?[:=] *[{{#\r\n]", text)]
    if not (parents or trigger.search(text)) or HOLE.search(text):
        return
    if parents:
        yield from scan_yaml_keys(text, parents, language == "python")
    if language in ("python", "json"):
        dicts = [key for key in parents if re.search(rf"{re.escape(key)}[\"']? ?[:=] *\{{[^}}]", text)]
        yield from scan_python(text, trigger, dicts) if dicts or trigger.search(text) else ()
    elif language in FREE_TEXT:
        yield from scan_prose(DecodedText(text, text), trigger)
    else:
        yield from scan_shell(
            DecodedText(text, text), (0, len(text)), "script" if language == "shell" else "text", trigger
        )

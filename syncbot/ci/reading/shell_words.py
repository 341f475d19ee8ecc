"""The words of a command once the variables that are known have been filled in."""

import re
import shlex
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from syncbot.ci.reading.found import HOLE
from syncbot.text.shell.words import WordParts, quoted_characters, unquoted

KnownVariables = Mapping[str, str | list[str]]
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?:\[[@*]\]|:?-([^${}\"']*))?\}")
_ARRAY = re.compile(r'"?\$\{(\w+)\[@\]\}"?')
_TOP_FOLDER = re.compile(r"\$\{?(?:GITHUB_WORKSPACE|BUILDKITE_BUILD_CHECKOUT_PATH)\b\}?")


class ShellWord(NamedTuple):
    value: str
    """Without its quotes. What is not known stands in it as it was written."""
    is_known: bool
    written: str

    @property
    def shell(self) -> str:
        """As text for a command that has none of the known variables."""
        return shlex.quote(self.value) if self.is_known else portable(self.written)


def portable(text: str) -> str:
    """Each service has its own name for the checkout, which is where a job starts."""
    return _TOP_FOLDER.sub("$PWD", text)


def expanded(text: str, parts: WordParts, variables: KnownVariables, *, split: bool = True) -> list[ShellWord]:
    written = text[parts[0][0] : parts[-1][1]]
    if (array := _ARRAY.fullmatch(written)) and isinstance(items := variables.get(array[1]), list):
        return [ShellWord(item, True, written) for item in items]
    pieces: list[str] = []
    is_known = HOLE not in written

    def value_of(expansion: str) -> str:
        nonlocal is_known
        match = _VARIABLE.fullmatch(expansion)
        value = variables.get(match[1] or match[2]) if match else None
        is_known = is_known and value is not None
        if match is None or value is None:
            return expansion
        return (value if isinstance(value, str) else " ".join(value)) or match[3] or ""

    for start, end in parts:
        part = text[start:end]
        if part.startswith('"') and len(part) > 1:
            inside = quoted_characters(text, start + 1, end - 1, '"')
            pieces += (character or value_of(text[first:last]) for character, first, last in inside)
        elif part.startswith(("${", "$(", "`", "<(")):
            pieces.append(value_of(part))
        elif part.startswith(("'", "$'")):
            pieces.append(unquoted(text, [(start, end)]))
        else:
            pieces.append(re.sub(r"\$[\w@*#?]\w*", lambda match: value_of(match[0]), unquoted(text, [(start, end)])))
    value = "".join(pieces)
    if split and is_known and "$" in written and not re.search("[\"']", written):
        return [ShellWord(each, True, written) for each in value.split()]
    return [ShellWord(value, is_known, written)]


def truth(words: list[ShellWord]) -> bool | None:
    """Of `[ ... ]`, `[[ ... ]]` or `test ...`; None if that is not known, and for any other command."""
    if not (is_condition(words) and all(word.is_known for word in words)):
        return None
    match [word.value for word in (words[1:] if words[0].value == "test" else words[1:-1])]:
        case ["-n" | "-z" as operator, value]:
            return bool(value) == (operator == "-n")
        case [left, "=" | "==" | "-eq" | "!=" | "-ne" as operator, right]:
            is_equal = fnmatchcase(left, right) if words[0].value == "[[" else left == right
            return is_equal == (operator not in ("!=", "-ne"))
    return None


def is_condition(words: list[ShellWord]) -> bool:
    return bool(words) and words[0].value in ("[", "[[", "test")

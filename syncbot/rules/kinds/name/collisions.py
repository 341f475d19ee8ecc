"""Reads the names that a file uses, and finds those that a word swap would turn into one."""

import re
from collections.abc import Callable, Collection
from functools import cache
from typing import NamedTuple

from syncbot.rewrite.search import compiled
from syncbot.text.language import COMMENT_LINE, Language
from syncbot.text.python.tokens import CodeMap
from syncbot.text.spans import Span, widened

_REACH = 100
_BEFORE_AN_ITEM = r"(?:^\s*+-|[:\[,])[ \t]*+\Z"
_AFTER_AN_ITEM = r"[ \t]*+(?:[,\]#\r\n]|\Z)"
_COMPARED = r"""(?:\[\[?|\btest) .* [=!]=? +["']?\*?\Z|\bifn?eq \(.*, *\Z"""
_BEFORE_A_BRANCH, _AFTER_A_BRANCH = r"(?:^|;;)\s*+(?:[\w*-]++ ?\| ?)*+\*?\Z", r"\*?(?: ?\| ?[\w*-]++)*+\)"
_IN_A_MESSAGE = r"""(?:^|\s)#|\b(?:echo|printf)\s[^;&|]*+\Z|^(?:[^"']|"[^"]*+"|'[^']*+')*+["'].*\s"""


class UsedName(NamedTuple):
    """A variable, key or flag. `--a-b` and `a_b` are the same one."""

    name: str
    is_quoted: bool = False
    """Only for a plain word in Python, where the string "oak" and the module oak have nothing to do with each other."""
    is_told: bool = False
    """It stands in a sentence or a table, in any case of letters."""


class UsedNames:
    """Reads the name around a word of a text."""

    def __init__(self, text: str, language: Language, code_map: Callable[[], CodeMap]) -> None:
        self._text, self._language, self._code_map = text, language, code_map

    def at(self, start: int, end: int) -> tuple[UsedName, Span, bool]:
        """The name, where it stands, and whether it is sure to be a name here rather than a word of a sentence."""
        text, is_python = self._text, self._language == "python"
        is_code = is_python and self._code_map().is_code(start)
        first, last = widened(text, (start, end), r"\w*")
        if (first, last) == (start, end) and not is_code and not text.endswith(("$", "${"), 0, start):
            first, last = widened(text, (start, end), r"(?:-?\w)*")
        spelt, is_plain = text[first:last], (first, last) == (start, end) and text[start:end].isalpha()
        before, after = text[max(0, first - _REACH) : first].rpartition("\n")[2], text[last : last + _REACH]
        is_quoted = before.rstrip("-")[-1:] + after[:1] in ('""', "''")
        if self._language == "shell" and is_plain and not before.endswith(("$", "${")):
            first, last = widened(text, (first, last), r"(?:[./][\w./-]*)?")
            last -= len(text[first:last]) - len(text[first:last].rstrip("."))
            spelt = text[first:last]
        if is_python:
            is_sure = is_code or is_quoted or (not is_plain and before.endswith("--"))
        elif self._language in ("markdown", "rst", "patch") or before.lstrip().startswith(("# ", "// ")):
            is_sure = False
        else:
            is_bound = compiled(r"[ \t]*=|:(?!//)|\(" + (r"|\)" if self._language == "shell" else "")).match(after)
            is_table = before.strip() in ("[", "[[") and after.startswith("]")
            is_sure = not is_plain or is_quoted or bool(is_bound) or is_table or before.endswith(("$", "${", "--"))
            is_sure = is_sure or self._is_a_value(before, after)
        return UsedName(spelt.replace("-", "_"), is_python and is_plain and not is_code), (first, last), is_sure

    def _is_a_value(self, before: str, after: str) -> bool:
        """In a script, any word outside its messages. Elsewhere, what a branch tests for, or a whole value of YAML."""
        if self._language == "shell":
            return not compiled(_IN_A_MESSAGE).search(before)
        is_branch = compiled(_BEFORE_A_BRANCH).search(before) and compiled(_AFTER_A_BRANCH).match(after)
        is_item = compiled(_BEFORE_AN_ITEM).search(before) and compiled(_AFTER_AN_ITEM).match(after)
        return bool(is_branch or compiled(_COMPARED).search(before) or (self._language == "yaml" and is_item))


def spellings_of(name: str) -> str:
    """A pattern for a name, and for the flag that sets it."""
    return re.escape(name) + ("|(?<=--)" + re.escape(name.replace("_", "-")) if "_" in name else "")


def lines_using(text: str, language: Language, names: Collection[str]) -> dict[UsedName, set[int]]:
    """The lines, counted from 0, on which each of these words is used, rather than talked about."""
    found: dict[UsedName, set[int]] = {}
    present = [spellings_of(name) for name in names if name in text or name.replace("_", "-") in text]
    code_map, line, position = cache(lambda: CodeMap(text)), 0, 0
    for match in re.finditer(rf"\b(?:{'|'.join(present)})\b", text, re.ASCII) if present else ():
        line, position = line + text.count("\n", position, match.start()), match.start()
        use, _, is_used = UsedNames(text, language, code_map).at(*match.span())
        if language != "python":
            is_used = not COMMENT_LINE.match(text, text.rfind("\n", 0, position) + 1)
            is_used = is_used and (not match[0].isalpha() or text[position - 1 : position] != "/")
        elif not is_used and (token := code_map().token_at(position)):
            is_sentence = match[0].isalpha() and " " in token.text
            is_used = not is_sentence and not code_map().is_commentary(token)
        if is_used:
            found.setdefault(UsedName(match[0].replace("-", "_"), use.is_quoted), set()).add(line)
    return found


def colliding(uses: dict[UsedName, str]) -> dict[UsedName, str]:
    """Of names and what each would become, those that must stay. One that stays is taken in its turn."""
    staying: dict[UsedName, str] = {}
    while True:
        becoming: dict[UsedName, list[UsedName]] = {}
        for use, new in uses.items():
            becoming.setdefault(use if use in staying else use._replace(name=new.replace("-", "_")), []).append(use)
        shared = [use for target, group in becoming.items() if len(group) > 1 for use in group if use != target]
        if not shared:
            return staying
        staying |= {use: uses[use] for use in shared}

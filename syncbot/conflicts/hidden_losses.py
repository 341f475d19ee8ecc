"""Finds the changes that an answer only seems to have: their words are there, but do not do what they did."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import groupby

from syncbot.merge.accounting.dropped import written_anew
from syncbot.merge.accounting.gate import Sources
from syncbot.merge.accounting.versions import ChangedBy, Unaccounted
from syncbot.text import lines
from syncbot.text.python.outline import lines_of
from syncbot.text.python.parsing import parse_python

_WORD = re.compile(r"\w+|[^\s,]")
_REMARK = re.compile(r"(?:^|\s)(?:#|//).*")
_LEAVING = (ast.Return, ast.Raise, ast.Continue, ast.Break)


def badly_joined(joined: Sequence[Unaccounted], faults: Sequence[Unaccounted], base: str) -> Iterator[Unaccounted]:
    """Those of the lines that count as joined of which no new line has the code in order, with each new run whole."""
    candidates = [_words(line) for line in written_anew([_as_code(each) for each in faults])]
    for change in joined:
        old = _closest(change.text, base.split("\n"))
        rivals = [each.text for each in faults if each.fate == "missing" and each.side not in (change.side, "neither")]
        own, was = _words(change.text), _words(old)
        kept, shared = lines.matches(was, _words(_closest(old, rivals) or old)), lines.matches(own, was)
        runs: list[list[str]] = []
        for is_old, group in groupby(range(len(own)), key=shared.__contains__):
            indexes = list(group)
            runs += [[own[it]] for it in indexes if shared[it] in kept] if is_old else [[own[it] for it in indexes]]
        if not any(_has_in_order(words, runs) for words in candidates):
            yield change


def _as_code(fault: Unaccounted) -> Unaccounted:
    return Unaccounted(fault.side, fault.fate, _REMARK.sub("", fault.text), fault.line)


def _words(line: str) -> list[str]:
    return _WORD.findall(_REMARK.sub("", line))


def _closest(line: str, others: Sequence[str]) -> str:
    return next(iter(get_close_matches(line, others, n=1)), "")


def _has_in_order(words: list[str], runs: list[list[str]]) -> bool:
    position = 0
    for run in runs:
        start = next((it for it in range(position, len(words)) if words[it : it + len(run)] == run), None)
        if start is None:
            return False
        position = start + len(run)
    return True


def made_idle(sources: Sources, result: str) -> Iterator[Unaccounted]:
    """The lines of Python that ran on a side, and that the result has in a string or where nothing reaches."""
    surplus = Counter(text for _, text in _idle(result))
    sides: dict[ChangedBy, str] = {"upstream": sources.theirs, "fork": sources.ours}
    if not surplus or None in map(parse_python, sides.values()):
        return
    for text in sides.values():
        surplus -= Counter(line for _, line in _idle(text))
    for side, text in sides.items():
        idle = {number for number, _ in _idle(text)}
        for number, line in enumerate(text.split("\n"), 1):
            if surplus[line.strip()] > 0 and number not in idle:
                surplus[line.strip()] -= 1
                yield Unaccounted(side, "misplaced", line.rstrip(), number)


def _idle(text: str) -> list[tuple[int, str]]:
    tree, numbers = parse_python(text), set[int]()
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, ast.Constant | ast.JoinedStr):
            numbers.update(range(node.lineno + 1, node.end_lineno or 0))
        for body in (getattr(node, name, None) for name in ("body", "orelse", "finalbody")):
            if isinstance(body, list):
                last = next((index for index, each in enumerate(body) if isinstance(each, _LEAVING)), len(body))
                numbers.update(number for each in body[last + 1 :] for number in lines_of(each))
    return [
        (number, line.strip()) for number, line in enumerate(text.split("\n"), 1) if number in numbers and line.strip()
    ]

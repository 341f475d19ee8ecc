"""Finds the arguments that a shell reads a second time, by when their quotes are gone."""

import re
from collections.abc import Iterable
from functools import lru_cache

from syncbot.text.shell.words import lexers, unquoted

NEEDS_NO_QUOTING = re.compile(r"[\w@%+=:,./\U000f0000-\U000ffffd-]+")
QUOTES_WOULD_BE_LOST = "the new text needs quotes, and they may be lost before the command runs"

_JOINS_ITS_WORDS = re.compile(r"(?:\S*/)?(?:eval|ssh|pdsh|pssh|clush|watch|parallel|xargs|tmux)|(?i:\$\{?\w*ssh\w*.*)")
_RUNS_A_STRING = re.compile(r"(?:\S*/)?(?:(?:ba|z|da)?sh|su)")
_VARIABLE = re.compile(r"\$\{?(\w+|[@*])")
ASSIGNED = re.compile(r"(\w+)\+?=")


def joins_its_words(words: Iterable[str]) -> bool:
    """Whether one of these words is a program that hands the words after it to a shell as one line."""
    return any(map(_JOINS_ITS_WORDS.fullmatch, words))


def is_read_again(script: str, variable: str) -> bool:
    """Whether a variable's value reaches such a program or `sh -c`, directly or through other variables."""
    return variable in _read_again(script)


@lru_cache(maxsize=8)
def _read_again(script: str) -> frozenset[str]:
    reached: set[str] = set()
    sources: dict[str, set[str]] = {}
    for lexer in lexers(script):
        reached.update(name for body in lexer.heredocs for name in _VARIABLE.findall(script, *body))
        array = ""
        for statement in lexer.statements:
            words = [unquoted(script, word) for word in statement.words]
            used = set(_VARIABLE.findall(" ".join(words)))
            runs_a_string = any(map(_RUNS_A_STRING.fullmatch, words)) and any(
                re.fullmatch(r"-\w*c|<<<", word) for word in [*words, *statement.redirections.values()]
            )
            if runs_a_string or joins_its_words(words):
                reached |= used
            assigned = [array] if statement.is_array else [each[1] for word in words if (each := ASSIGNED.match(word))]
            for name in assigned:
                sources.setdefault(name, set()).update(used)
            array = assigned[-1] if assigned else ""
    while more := {source for name in reached for source in sources.get(name, ())} - reached:
        reached |= more
    return frozenset(reached)


def passes_its_words_on(script: str, function: str) -> bool:
    """Whether the script defines this function, and may hand its arguments to such a program."""
    name = re.escape(function)
    is_defined = re.search(rf"(?m)^[ \t]*(?:function +{name}\b|{name} *\(\))", script) is not None
    return is_defined and (is_read_again(script, "@") or is_read_again(script, "*"))

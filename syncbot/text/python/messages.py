"""Tells the strings that a program shows to a person from those that it acts on."""

import keyword

from syncbot.text.python.tokens import logical_lines, tokens

_KEYWORDS = frozenset({"help", "description", "epilog", "usage"})
_CALLS = frozenset({"print", "debug", "info", "warn", "warning", "error", "exception", "critical"})


def is_in_a_message(text: str, offset: int) -> bool:
    """Whether a string is a help text, or what `raise`, `assert` or a log says. A call within those is code again."""
    start = next((start for start, end in logical_lines(text) if start <= offset < end), offset)
    words: list[str] = []
    calls: list[str] = []  # for each open bracket; empty if it calls nothing
    says = [False]  # for the statement, and then each open bracket
    for token in tokens(text, start):
        if token.end > offset:
            return token.kind == "string" and says[-1]
        last = words[-1] if words else ""
        if token.text in ("(", "[", "{"):
            call = last if token.text == "(" and last.isidentifier() and not keyword.iskeyword(last) else ""
            is_raised = words[:1] == ["raise"] and not calls
            says.append(call in _CALLS or is_raised if call else says[-1])
            calls.append(call)
        elif token.text in (")", "]", "}") and calls:
            del says[-1], calls[-1]
        elif token.text == "=" and calls and calls[-1]:
            says[-1] = last in _KEYWORDS
        elif token.text == "," and (not calls or calls[-1]):
            says[-1] = calls[-1] in _CALLS if calls else words[:1] == ["assert"]
        words += [] if token.kind == "comment" else [token.text]
    return False

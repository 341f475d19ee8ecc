"""Notes where the regular expressions of a rule file or of the config are written, for the error about a slow one."""

from syncbot.formats.documents import Document
from syncbot.text.patterns import PatternSource, sources

_KEYS = ("pattern", "near", "start", "end", "address", "unless", "similar")


def note_patterns(document: Document) -> Document:
    """Returns the same document."""
    _note(document, document.data, (), None)
    return document


def _note(document: Document, value: object, location: tuple[str | int, ...], rule: object) -> None:
    if isinstance(value, dict):
        for key, inner in value.items():
            _note(document, inner, (*location, key), rule or value.get("id"))
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            _note(document, inner, (*location, index), rule)
    elif isinstance(value, str) and location:
        key = "when" if location[-2:-1] == ("when",) else location[-1]
        if key in (*_KEYS, "when"):
            setting = ".".join(step for step in location if isinstance(step, str))
            label = f"`{key}` of the rule `{rule}`" if rule else f"`{setting}`"
            sources[value] = PatternSource(label, document.name, document.line(*location))

"""`kind: own`, and how the sections that the fork owns are found."""

from collections.abc import Iterable

from syncbot.errors import InvalidValueError
from syncbot.formats.documents import Record
from syncbot.rules.fields import check_pattern
from syncbot.rules.rule import Example, SignOffKind, Translating, Treatment
from syncbot.rules.scope_rule import ScopeRule
from syncbot.rules.written import Written
from syncbot.system.encoding import decode, encode
from syncbot.text.markdown import Heading, headings
from syncbot.text.patterns import find_first
from syncbot.text.spans import Span


class Section(Record, kw_only=True):
    """Whole lines of a file: a Markdown section, or the lines between two patterns."""

    heading: str | None = None
    """The text of a Markdown heading; the section runs to the next heading of that level or above."""
    start: str | None = None
    """A regular expression for its first line; by default the top of the file."""
    end: str | None = None
    """A regular expression for the first line after it; by default the end of the file."""

    def __post_init__(self) -> None:
        if bool(self.heading) == bool(self.start or self.end):
            raise InvalidValueError("a section is not marked out", "Give either `heading`, or `start` and `end`.")
        check_pattern(self.start, "start")
        check_pattern(self.end, "end")


class OwnRule(ScopeRule, tag="own", kw_only=True):
    """Files or sections whose text is the fork's. Upstream's changes there are kept out of the merge, and listed."""

    sections: list[Section] = []
    """The parts that the fork owns, found in the translated text; by default the whole file."""

    def writes(self) -> Iterable[Written]:
        return ()

    def treatment(self) -> Treatment | None:
        return None if self.sections else "owned"

    def sign_off(self) -> SignOffKind:
        return "overlay"

    def run_example(self, example: Example, translator: Translating) -> tuple[str, bool]:
        """With sections, an example is a text, and its result is what the fork does not own of it."""
        if not self.sections:
            return super().run_example(example, translator)
        text = whole = decode(translator.translate(example.file, encode(example.before)).data)
        for section in self.sections if self.covers(example.file, translator.place(example.file).path) else ():
            if span := find_section(text, section):
                text = text[: span[0]] + text[span[1] :]
        return text, text != whole


def find_section(text: str, section: Section) -> Span | None:
    """Where a section lies, or None if the text does not have both of its ends."""
    if section.heading:
        found = headings(text)
        for heading in _titled(section.heading, found):
            ends = (each.offset for each in found if each.offset > heading.offset and each.level <= heading.level)
            return heading.offset, next(ends, len(text))
        return None
    start = _line_matching(text, section.start, 0) if section.start else 0
    if start is None or not section.end:
        return None if start is None else (start, len(text))
    after_first = (text.find("\n", start) + 1 or len(text)) if section.start else 0
    end = _line_matching(text, section.end, after_first)
    return None if end is None else (start, end)


def count_sections(text: str, section: Section) -> int:
    """How many places fit a section's description. Only the first of them is the section."""
    if section.heading:
        return len(_titled(section.heading, headings(text)))
    count = 0
    while text and (span := find_section(text, section)):
        count, text = count + 1, text[span[1] :] if section.start else ""
    return count


def _titled(title: str, found: list[Heading]) -> list[Heading]:
    """A title may be given with its `#` marks. One at its end can also be part of it, as in "C#"."""
    exact = [heading for heading in found if heading.title == title.lstrip("# ").rstrip()]
    return exact or [heading for heading in found if heading.title.strip("# ") == title.strip("# ")]


def _line_matching(text: str, pattern: str, position: int) -> int | None:
    match = find_first(pattern, text, position)
    return text.rfind("\n", 0, match.start()) + 1 if match else None


KIND = OwnRule

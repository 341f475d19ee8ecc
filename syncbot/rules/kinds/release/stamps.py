"""Finds the release stamps of a file, and says which of them are for certain the same in another version of it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from syncbot.rules.kinds.release.forms import FormLine, StampValue, lines_like
from syncbot.text import lines
from syncbot.text.enclosing import enclosing
from syncbot.text.language import language_of

PAGES = ("markdown", "rst")
_INI_SECTION = re.compile(r"\[[^\]]+\]\s*$")


class Stamps:
    """The lines of one version of a file that fit some forms."""

    def __init__(self, path: str, text: str, forms: Sequence[str]) -> None:
        self._path = path
        self.text = text
        self.fitting = {form: lines_like(form, text) for form in forms}
        self.clear = {form: found for form, found in self.fitting.items() if self._is_one_stamp(found)}

    def _is_one_stamp(self, found: list[FormLine]) -> bool:
        """A page may repeat its version. In code, a second line of the form is something else, such as a dependency."""
        if len(found) <= 1:
            return True
        values = {tuple(value.text for value in line.values) for line in found}
        return len(values) == 1 and language_of(self._path, self.text) in PAGES

    def replaced(self, texts: Mapping[StampValue, str]) -> str:
        result: list[str] = []
        position = 0
        for value in sorted(texts, key=lambda value: value.start):
            if value.start >= position:
                result += (self.text[position : value.start], texts[value])
                position = value.end
        return "".join((*result, self.text[position:]))

    @cached_property
    def masked(self) -> str:
        """The text with a mark in the place of each value."""
        values = (value for found in self.clear.values() for line in found for value in line.values)
        return self.replaced({value: value.mark for value in values})

    @cached_property
    def _lines(self) -> list[str]:
        return [line.removesuffix("\r") + "\n" for line in self.masked.split("\n")]

    def _setting(self, line: FormLine) -> tuple[int, str | None]:
        above, text = self._lines[: line.row], self._lines[line.row]
        sections = (each.strip() for each in reversed(above) if _INI_SECTION.match(each))
        return len(text) - len(text.lstrip()), enclosing(self._path, above, text) or next(sections, None)

    def paired_with(self, other: "Stamps") -> dict[StampValue, StampValue]:
        """For each value here, the other version's."""
        return {
            value: twin
            for form in self.clear
            for line, other_line in self._paired_lines(other, form)
            for value, twin in zip(line.values, other_line.values, strict=True)
        }

    def is_unclear_beside(self, other: "Stamps") -> bool:
        """Whether the two differ in lines that fit a form, but cannot be paired."""
        unpaired = (form for form in self.fitting if not self._paired_lines(other, form))
        return any(list(self._values(form)) != list(other._values(form)) for form in unpaired)

    def _values(self, form: str) -> Iterator[str]:
        return (value.text for line in self.fitting[form] for value in line.values)

    def _paired_lines(self, other: "Stamps", form: str) -> list[tuple[FormLine, FormLine]]:
        """All the lines of a form, or none."""
        if form not in self.clear or form not in other.clear or len(self.clear[form]) != len(other.clear[form]):
            return []
        pairs = list(zip(self.clear[form], other.clear[form], strict=True))
        return pairs if all(self._is_same_place(line, other, twin) for line, twin in pairs) else []

    def _is_same_place(self, line: FormLine, other: "Stamps", twin: FormLine) -> bool:
        """Both are under the same key, function or heading. The line stayed, or was edited where it stood."""
        if self._setting(line) != other._setting(twin):
            return False
        return lines.matches(self._lines, other._lines).get(line.row) == twin.row or any(
            start <= line.row < end and new_start <= twin.row < new_end
            for start, end, new_start, new_end in lines.hunks(self._lines, other._lines)
        )


def forks_values(upstream: Stamps, fork: Stamps) -> dict[StampValue, str]:
    """What the fork has in the place of upstream's values. A suffix that only the fork has is part of its value."""
    return {value: own.text + ("" if value.suffix else own.suffix) for value, own in upstream.paired_with(fork).items()}

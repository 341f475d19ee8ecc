"""The lines that a change moved within a file. A move is known by the lines that it passed, not by its neighbours."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from syncbot.audit.prs.phrases import FileVersion, Rewriting, edited_form, has_a_word

T = TypeVar("T")

_MOST_MOVES = 200
_MOST_LANDMARKS = 12


class Landmark(NamedTuple):
    """A line that the file has once, and that the moved line passed."""

    phrase: str
    above: int
    below: int
    """How often the file had the moved line on each side of it before."""
    is_passed_upwards: bool

    def is_passed(self, key: str, text: FileVersion) -> bool:
        place = text.place(self.phrase)
        above, below = text.stream.count(key, 0, place), text.stream.count(key, place)
        if self.is_passed_upwards:
            return above > self.above and below < self.below
        return above < self.above and below > self.below


class MovedLine(NamedTuple):
    key: str
    line: str
    landmarks: tuple[Landmark, ...]
    surroundings: tuple[str, ...]
    """The line joined to each of its new neighbours."""
    times: int
    """How often upstream's file has the line."""
    runs: tuple[str, ...]
    """Longer surroundings, for a text that has the line more or less often, so that counting says little."""

    @property
    def sign(self) -> str:
        return "~"

    @property
    def is_minor(self) -> bool:
        """A renamed fork sorts its imports differently."""
        return self.key.startswith(" import ") or (self.key.startswith(" from ") and " import " in self.key)

    def shows_in(self, text: FileVersion) -> bool:
        if any(each in text.stream for each in self.surroundings):
            return True
        if text.count(self.key) != self.times and any(each in text.stream for each in self.runs):
            return True
        present = [each for each in self.landmarks if text.place(each.phrase) is not None]
        return bool(present) and all(each.is_passed(self.key, text) for each in present)

    def is_deleted(self, before: FileVersion, after: FileVersion) -> bool:
        """Whether a later change took it from its new place. Equal lines elsewhere must not then stand in for it."""
        was_there, is_there = (any(run in text.stream for run in self.runs) for text in (before, after))
        return self.times > 1 and was_there and not is_there and after.count(self.key) < before.count(self.key)

    def respelt(self, text: FileVersion, own: Sequence[str]) -> "MovedLine":
        """The same move in the words of a text, in which some lines were edited into one of `own`."""

        def spelling(phrase: str) -> str:
            return phrase if phrase in text.stream else edited_form(phrase, own) or phrase

        landmarks = self.landmarks
        if not any(each.phrase in text.stream for each in landmarks):
            landmarks = tuple(each._replace(phrase=spelling(each.phrase)) for each in landmarks)
        return self._replace(key=spelling(self.key), landmarks=landmarks)


def moved_lines(change: Rewriting) -> Iterator[MovedLine]:
    """Of a very large move, a sample."""
    old, new, gone = change.old, change.new, change.gone
    arrivals = [phrase for phrase in change.arrivals if phrase in gone and has_a_word(phrase)]
    if not arrivals:
        return
    before, after = _indexes(old), _indexes(new)
    once = Counter(old.code) + Counter(new.code)
    staying = [phrase for phrase in before if once[phrase] == 2 and phrase in after and phrase not in gone]
    lines = dict(zip(new.phrases, new.lines, strict=True))
    for key in _sample([key for key in arrivals if len(before[key]) == len(after[key])], _MOST_MOVES):
        passed = [
            phrase
            for phrase in staying
            if bisect_left(before[key], before[phrase][0]) != bisect_left(after[key], after[phrase][0])
        ]
        landmarks = tuple(filter(None, (_landmark(key, each, old, new) for each in _sample(passed, _MOST_LANDMARKS))))
        if landmarks:
            surroundings, runs = tuple(change.new_runs(key, longest=2)), tuple(change.new_runs(key))
            yield MovedLine(key, lines[key].strip(), landmarks, surroundings, new.count(key), runs)


def _landmark(key: str, phrase: str, old: FileVersion, new: FileVersion) -> Landmark | None:
    place, new_place = old.place(phrase), new.place(phrase)
    if place is None or new_place is None or not has_a_word(phrase):
        return None
    above = old.stream.count(key, 0, place)
    landmark = Landmark(phrase, above, old.stream.count(key, place), new.stream.count(key, 0, new_place) > above)
    return landmark if landmark.is_passed(key, new) else None


def _indexes(text: FileVersion) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for index, phrase in enumerate(text.code):
        found.setdefault(phrase, []).append(index)
    return found


def _sample(items: list[T], most: int) -> list[T]:
    """Evenly spread, with the first and the last."""
    return items if len(items) <= most else [items[step * (len(items) - 1) // (most - 1)] for step in range(most)]

"""The traces by which a change to a text can be recognised in another version of it.

A trace is a line that became more or less frequent, or that moved. It is counted as a run of tokens, so that it is
still found after a formatter has wrapped it differently, or the fork has put it elsewhere in the file.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from syncbot.audit.prs.moved_lines import MovedLine, moved_lines
from syncbot.audit.prs.phrases import FileVersion, Rewriting, has_a_word, is_comment

_MOST_CHARACTERS_SEARCHED = 200_000_000


class CountedLine(NamedTuple):
    key: str
    line: str
    before: int
    after: int
    surroundings: tuple[str, ...] = ()
    """For a line that the file has elsewhere too: the line joined to its neighbours, where it came or went."""

    @property
    def sign(self) -> str:
        return "+" if self.after > self.before else "-"

    @property
    def is_as_spelt(self) -> bool:
        """Whether it is one line with its indentation, rather than a run of tokens."""
        return self.key.startswith("\n")

    @property
    def is_minor(self) -> bool:
        """The fork may word a comment differently and still have the code."""
        return "\n" not in self.key and is_comment(self.key)

    def shows_in(self, text: FileVersion) -> bool:
        """Whether a text has moved from the old count towards the new one, or at least at the right place."""
        found = text.count(self.key)
        in_place = [each in text.stream for each in self.surroundings]
        if self.after > self.before:
            return found > self.before or any(in_place)
        if not in_place:
            return found < self.before
        return not any(in_place) or (found < self.before and not all(in_place))


Trace = CountedLine | MovedLine


def traces(old: FileVersion, new: FileVersion) -> list[Trace]:
    """The most telling that a change has. One that only indents, or is too large to search for, leaves exact lines."""
    lines = dict(zip([*new.phrases, *old.phrases], [*new.lines, *old.lines], strict=True))
    before, after = Counter(old.phrases), Counter(new.phrases)
    changed = {key: line for key, line in lines.items() if before[key] != after[key] and has_a_word(key)}
    found: list[Trace] = []
    if len(changed) * (len(old.stream) + len(new.stream)) <= _MOST_CHARACTERS_SEARCHED:
        change = Rewriting(old, new)
        found += [*(_surrounded(trace, change) for trace in _counted(changed, old, new)), *moved_lines(change)]
    major = [trace for trace in found if not trace.is_minor]
    if not any(isinstance(trace, CountedLine) for trace in major):
        exact = _as_spelt(new.exact + old.exact, old, new)
        major += [trace for trace in exact if not trace.line.startswith("#")]
        found = found or [*exact]
    return major or found or [*_as_spelt(new.pairs + old.pairs, old, new)]


def _as_spelt(keys: Iterable[str], old: FileVersion, new: FileVersion) -> list[CountedLine]:
    return _counted({key: key.partition("\n")[2] for key in keys}, old, new)


def _surrounded(trace: CountedLine, change: Rewriting) -> CountedLine:
    if not (trace.before and trace.after):
        return trace
    if trace.after > trace.before:
        return trace._replace(surroundings=tuple(change.new_runs(trace.key)))
    joined = (first + second for first, second in pairwise(change.old.code) if trace.key in (first, second))
    return trace._replace(surroundings=tuple(each for each in joined if each not in change.new.stream))


def _counted(lines: dict[str, str], old: FileVersion, new: FileVersion) -> list[CountedLine]:
    candidates = (CountedLine(key, line.strip(), old.count(key), new.count(key)) for key, line in lines.items())
    return [trace for trace in candidates if trace.before != trace.after]

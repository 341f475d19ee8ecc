"""What flag and shell rules see of a command, whatever syntax it is written in."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal, NamedTuple

from syncbot.rewrite.draft import Splice


class Word(NamedTuple):
    """One argument. `start` and `end` are offsets in the file, and `text` has no quotes."""

    text: str
    start: int
    end: int
    is_dynamic: bool = False
    """Part of it is known only at run time."""


Value = Sequence[str | Word]
"""A new argument: literal text, and words carried over from the old ones."""
Option = Sequence[Value]
"""New arguments that belong on one line, such as a flag and its value."""

Role = Literal["optional", "value", "needed"]
"""What it means if no word is left. `optional`: nothing, as they are a comment or are added to others. `value`: a
variable or a mapping is empty, which its readers may notice. `needed`: an empty argument, block or key remains."""


class UnwritableError(Exception):
    """The change cannot be written in this place without risk. The message says why."""


class Arguments(ABC):
    """The words of one command, array, list or mapping."""

    words: list[Word]
    is_command = True
    """False where the words may be prose that only mentions a flag."""
    is_certain = True
    """The syntax alone shows that these are arguments."""
    is_mapping = False
    """The words are keys and values in turn."""
    is_whole = True
    """False where more words may be added to them later."""
    role: Role = "needed"
    variable = ""
    """The Python variable that these words are put in, if they are all that is put in it."""
    is_added = False
    """They are added to what the variable has."""

    @property
    def is_closed(self) -> bool:
        """Whether the command is run with these words and no others, apart from what they expand to."""
        return self.is_whole

    @abstractmethod
    def replace(self, first: int, last: int, options: Sequence[Option]) -> list[Splice]:
        """Write options in place of the words from `first` to `last`, both included."""

    @abstractmethod
    def remove(self, indexes: Sequence[int]) -> list[Splice]:
        """Take words out, with whatever would be left dangling."""

    def doubt(self, options: Sequence[Option]) -> str:
        """Why a person should look at these options, although they can be written. Mostly there is no reason."""
        return ""

    def completed(self, splices: list[Splice]) -> list[Splice]:
        """All the edits of these words, with whatever they need once they are taken together."""
        return splices


def runs(indexes: Sequence[int]) -> list[tuple[int, int]]:
    """The first and last of each run of consecutive numbers."""
    result: list[tuple[int, int]] = []
    for index in sorted(indexes):
        if result and result[-1][1] == index - 1:
            result[-1] = (result[-1][0], index)
        else:
            result.append((index, index))
    return result


def plain(value: Value) -> str:
    return "".join(part if isinstance(part, str) else part.text for part in value)


def is_dynamic(value: Value) -> bool:
    return any(isinstance(part, Word) and part.is_dynamic for part in value)

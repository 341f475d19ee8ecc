"""Text as a shell would receive it, tied to the places in the file that it was read from.

A command may sit inside shell quotes inside adjacent Python strings. Each layer is decoded, the command
is read and edited there, and new text is encoded back out through the same layers.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from syncbot.rewrite.arguments.model import Role, UnwritableError
from syncbot.rewrite.draft import Splice
from syncbot.text.spans import Span, merged

# Something that an outer layer fills in at run time, such as an f-string's field, reads as one private character.
_FIRST_HOLE = 0xF0000
HOLE = re.compile("[\U000f0000-\U000ffffd]")

Encoder = Callable[[str], str]


@dataclass
class DecodedText:
    source: str
    """The whole file."""
    text: str
    spans: Sequence[Span] | None = None
    """Where each character came from; None when the text has the file's own offsets."""
    encoders: Sequence[Encoder] | None = None
    """For each character, how to write new text at its place."""
    holes: list[str] = field(default_factory=list)
    quote: str = ""
    """The innermost shell quote around the text."""
    is_split_only: bool = False
    """A shell variable's value, or a string before `.split()`: it is split at spaces, and quotes mean nothing."""
    tidy: Callable[[list[Splice]], list[Splice]] = list
    """Widens deletions to take along what they leave empty."""
    is_template: bool = False
    """A Python string that is formatted later, so that its fields must all stay."""
    may_lose_quotes: Callable[[], bool] = bool
    """Whether it is kept in a variable whose use would give new quotes another meaning."""
    role: Role = "needed"

    def file_span(self, start: int, end: int) -> Span:
        return (start, end) if self.spans is None else (self.spans[start][0], self.spans[end - 1][1])

    def raw(self, start: int, end: int) -> str:
        return self.source[slice(*self.file_span(start, end))] if end > start else ""

    def encoder(self, position: int) -> Encoder:
        return self.encoders[position] if self.encoders else str

    def deletion(self, start: int, end: int) -> list[Splice]:
        """Delete the characters, but not the quotes between adjacent strings."""
        spans = [(start, end)] if self.spans is None else merged(self.spans[start:end])
        if self.is_template and any(re.search("[{%]", self.source[slice(*span)]) for span in spans):
            raise UnwritableError("a field of a format template would be lost")
        return [Splice(*span, "") for span in spans]

    def replacement(self, start: int, end: int, text: str) -> list[Splice]:
        first, *rest = self.deletion(start, end)
        written = HOLE.sub(lambda hole: self.holes[ord(hole[0]) - _FIRST_HOLE], self.encoder(start)(text))
        return [first._replace(text=written), *rest]


class DecodedTextBuilder:
    """Collects the decoded characters of a layer."""

    def __init__(self, source: str, holes: list[str]) -> None:
        self._source = source
        self._holes = holes
        self._characters: list[str] = []
        self._spans: list[Span] = []
        self._encoders: list[Encoder] = []

    def add(self, character: str, span: Span, encoder: Encoder) -> None:
        self._characters.append(character)
        self._spans.append(span)
        self._encoders.append(encoder)

    def add_hole(self, span: Span, encoder: Encoder) -> None:
        self._holes.append(self._source[slice(*span)])
        self.add(chr(min(_FIRST_HOLE + len(self._holes) - 1, 0xFFFFD)), span, encoder)

    def build(self) -> DecodedText:
        return DecodedText(self._source, "".join(self._characters), self._spans, self._encoders, self._holes)


def inside_quotes(
    outer: DecodedText, pieces: Iterator[tuple[str | None, int, int]], quote: str, is_assigned: bool
) -> DecodedText:
    """The text of a quoted shell string, from its decoded characters; None stands for an expansion."""
    builder = DecodedTextBuilder(outer.source, outer.holes)
    for character, start, end in pieces:
        encoder = _shell_encoder(quote, outer.encoder(start))
        if character is None:
            builder.add_hole(outer.file_span(start, end), encoder)
        else:
            builder.add(character, outer.file_span(start, end), encoder)
    decoded = builder.build()
    decoded.quote, decoded.is_split_only = quote, is_assigned
    decoded.tidy, decoded.is_template = outer.tidy, outer.is_template
    decoded.may_lose_quotes = outer.may_lose_quotes
    return decoded


def _shell_encoder(quote: str, outer: Encoder) -> Encoder:
    def encode(text: str) -> str:
        if quote == '"':
            return outer(re.sub(r'["\\$`]', r"\\\g<0>", text))
        if quote in text:
            raise UnwritableError(f"the new text holds the {quote} that encloses it")
        return outer(text)

    return encode

"""A file's lines apart from the form in which it was saved, and a way to replace some that keeps that form."""

from collections.abc import Iterable

from syncbot.system.encoding import decode, encode, split_byte_order_mark
from syncbot.text import lines
from syncbot.text.lines import LineSplice, spliced


class FileLines:
    def __init__(self, data: bytes) -> None:
        self._mark, text = split_byte_order_mark(decode(data))
        self._newline = "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"
        self._lacks_last_newline = bool(text) and not text.endswith("\n")
        self._saved = lines.split(text + self._newline * self._lacks_last_newline)
        self.lines = [f"{line[:-2]}\n" if line.endswith("\r\n") else line for line in self._saved]
        """Each ends in a plain newline."""

    @property
    def form(self) -> tuple[str, str, bool]:
        return self._mark, self._newline, self._lacks_last_newline

    def replaced(self, splices: Iterable[LineSplice]) -> bytes:
        in_form = ((start, end, [line[:-1] + self._newline for line in new]) for start, end, new in splices)
        text = "".join(spliced(self._saved, in_form))
        if self._lacks_last_newline:
            text = text.removesuffix("\r\n" if text.endswith("\r\n") else "\n")
        return encode(self._mark + text)

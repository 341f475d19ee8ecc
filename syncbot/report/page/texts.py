"""Stores the texts that the page compares.

The versions of one file share a shelf, which has each distinct line once. Shelves are compressed in chunks, and the
browser opens a chunk only when it shows one of its files. Colours and differences are cached by content.
"""

import base64
import json
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import msgspec
import pygments

from syncbot.report.page.colours import lexer_name, line_colours
from syncbot.report.page.diffs import line_changes
from syncbot.rewrite.record import Translation
from syncbot.system.cache import Cache, digest
from syncbot.system.parallel import parallel_map
from syncbot.system.progress import counted
from syncbot.text.source import SourceFile

T = TypeVar("T")

_CHUNK_BYTES = 400_000


class RuleAtLines(msgspec.Struct):
    """What one rule did, with the first and last line of it before and after translation."""

    rule: str
    action: str
    before: str
    after: str
    detail: str
    upstream: tuple[int, int]
    mirror: tuple[int, int]


def to_json(value: object) -> bytes:
    """With every field, defaults too. A stray byte becomes an escape, from which the page's commands get it back."""
    text = json.dumps(value, default=msgspec.structs.asdict, ensure_ascii=False, separators=(",", ":"))
    return text.encode("utf-8", "backslashreplace")


def packed(data: bytes) -> str:
    """As `script/storage.js` reads it. No character of it means anything to HTML."""
    return base64.b64encode(zlib.compress(data)).decode()


def lines_of(file: SourceFile) -> list[str]:
    """A link has its target as its only line."""
    if file.is_link:
        return [file.data.decode(errors="replace").strip("\0")]
    return file.lines[:-1] if file.lines[-1] == "" else file.lines


def is_text(file: SourceFile) -> bool:
    return file.is_link or file.language != "binary"


@dataclass
class Shelf:
    """The versions of one file. Each has a number, and None stands for one that is absent or not text."""

    number: int
    versions: list[SourceFile] = field(default_factory=list)
    pairs: set[tuple[int, int]] = field(default_factory=set)
    rules: dict[str, list[RuleAtLines]] = field(default_factory=dict)

    def add(self, file: SourceFile | None) -> int | None:
        if file is None or not is_text(file):
            return None
        known = next((at for at, each in enumerate(self.versions) if each.data == file.data), None)
        if known is None:
            self.versions.append(file)
        return len(self.versions) - 1 if known is None else known

    def compare(self, old: int | None, new: int | None) -> None:
        if old is not None and new is not None and old != new:
            self.pairs.add((old, new))

    def note_rules(self, upstream: int | None, mirror: int | None, translation: Translation | None) -> None:
        if translation is None or not translation.firings or upstream is None or mirror is None:
            return
        found = self.rules[f"{upstream}:{mirror}"] = []
        for it in translation.firings:
            ends = (translation.line_of(it.line), translation.line_of(it.last_line))
            found.append(RuleAtLines(it.rule, it.action, it.before, it.after, it.detail, (it.line, it.last_line), ends))


class TextStore:
    def __init__(self) -> None:
        self._shelves: dict[str, Shelf] = {}

    def shelf(self, path: str) -> Shelf:
        return self._shelves.setdefault(path, Shelf(len(self._shelves)))

    def chunks(self) -> tuple[list[str], list[int]]:
        """The packed chunks, and the number of each one's first shelf."""
        chunks: list[list[bytes]] = []
        starts, size = [], _CHUNK_BYTES
        for number, data in enumerate(self._written()):
            if size + len(data) > _CHUNK_BYTES:
                chunks.append([])
                starts.append(number)
                size = 0
            chunks[-1].append(data)
            size += len(data)
        return [packed(b"[%s]" % b",".join(chunk)) for chunk in chunks], starts

    def _written(self) -> Iterator[bytes]:
        shelves = self._shelves.values()
        files = {_colours_key(file): file for shelf in shelves for file in shelf.versions}
        colours = _cached("Colouring", files, lambda file: line_colours(_lexer(file), lines_of(file)))
        pairs = {_pair_key(it, a, b): (it.versions[a], it.versions[b]) for it in shelves for a, b in it.pairs}
        changes = _cached("Comparing", pairs, lambda pair: line_changes(*map(lines_of, pair)))
        for shelf in shelves:
            pool: dict[tuple[str, str], int] = {}
            versions = []
            for file in shelf.versions:
                lines = zip(lines_of(file), json.loads(colours[_colours_key(file)]), strict=True)
                versions.append(_runs([pool.setdefault(line, len(pool)) for line in lines]))
            yield to_json(
                {
                    "lines": [text for text, _ in pool],
                    "colours": [runs for _, runs in pool],
                    "versions": versions,
                    "changes": {f"{a}:{b}": json.loads(changes[_pair_key(shelf, a, b)]) for a, b in shelf.pairs},
                    "rules": shelf.rules,
                }
            )


def _lexer(file: SourceFile) -> str | None:
    return None if file.is_link else lexer_name(file.path, file.language)


def _colours_key(file: SourceFile) -> str:
    return digest("colours", pygments.__version__, _lexer(file) or "", str(file.is_link), file.digest)


def _pair_key(shelf: Shelf, *numbers: int) -> str:
    return digest("changes", *(f"{shelf.versions[at].is_link} {shelf.versions[at].digest}" for at in numbers))


def _cached(label: str, inputs: Mapping[str, T], compute: Callable[[T], Any]) -> dict[str, bytes]:
    """The result for each key, as JSON."""
    cache = Cache("review-page")
    stored = cache.get(inputs)
    pending = [key for key in inputs if key not in stored]
    results = parallel_map(lambda key: json.dumps(compute(inputs[key])).encode(), pending)
    fresh = dict(zip(pending, counted(results, len(pending), label), strict=True))
    cache.put(fresh)
    return stored | fresh


def _runs(numbers: list[int]) -> list[list[int]]:
    """Each run of consecutive numbers, as its first one and its length."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and sum(runs[-1]) == number:
            runs[-1][1] += 1
        else:
            runs.append([number, 1])
    return runs

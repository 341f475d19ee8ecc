"""Follows a fork that has already swapped a name in text that the rules keep, such as an address or a notice.

The mirror would put upstream's name back there, or conflict with the fork. So for that file it swaps the name too.
"""

import re
from collections.abc import Iterator

from syncbot.rewrite.record import Translation
from syncbot.rules.kinds.name import NameRule
from syncbot.rules.ruleset import RuleSet
from syncbot.text import lines
from syncbot.translate.mirror import Mirror

Swaps = dict[bytes, bytes]
"""Lines of a translation, and what takes their place."""

_YEARS = re.compile(r"(?<![\w/#])(?:19|20)\d\d\b[-, ]*")


def kept_texts(translation: Translation, rules: RuleSet) -> dict[int, set[str]]:
    """What the name rules left as upstream wrote it, by upstream's line."""
    found: dict[int, set[str]] = {}
    for firing in translation.firings:
        if firing.action in ("kept", "held") and isinstance(rules.get(firing.rule), NameRule):
            found.setdefault(firing.line, set()).add(firing.before)
    return found


class Precedent:
    """The kept texts that one file of the fork has swapped. `mirror` is the one that the file was last synced with."""

    def __init__(self, mirror: Mirror, path: str, ours: bytes) -> None:
        self._path = path
        self._swapped: set[str] = set()
        kept = kept_texts(mirror.translation(path), mirror.translator.rules)
        own = {line.rstrip() for line in lines.split(ours)} if kept else set()
        if not kept or own.issuperset(line.rstrip() for line in lines.split(mirror.translation(path).data)):
            return
        staying: set[str] = set()
        for texts, line, swapped in self._kept_lines(mirror):
            if line.rstrip() in own:
                staying |= texts
            elif swapped.rstrip() in own:
                self._swapped |= texts
        self._swapped -= staying

    def _kept_lines(self, mirror: Mirror) -> Iterator[tuple[set[str], bytes, bytes]]:
        """Each line with kept text: that text without its years, the line, and the line with every name swapped."""
        translation = mirror.translation(self._path)
        kept = kept_texts(translation, mirror.translator.rules)
        if kept:
            ours, plain = lines.split(translation.data), lines.split(mirror.unguarded(self._path).data)
            for number, (line, swapped) in enumerate(zip(ours, plain, strict=False), 1):
                if line != swapped and (texts := kept.get(translation.upstream_line(number))):
                    yield {_YEARS.sub("", text) for text in texts}, line, swapped

    def swaps(self, *mirrors: Mirror) -> Swaps:
        """The lines of these versions of the file in which all kept text is what the fork has swapped."""
        versions = (self._kept_lines(mirror) for mirror in mirrors if self._swapped)
        return {line: swapped for version in versions for texts, line, swapped in version if texts <= self._swapped}

    def is_undone(self, old: Mirror, new: Mirror) -> bool:
        """Whether upstream took away text that the fork has swapped, and brings other text that is kept."""
        if not self._swapped:
            return False
        before, after = ({text for texts, _, _ in self._kept_lines(each) for text in texts} for each in (old, new))
        return bool(self._swapped - after and after - before)


def with_swaps(data: bytes, swaps: Swaps) -> bytes:
    return b"".join(swaps.get(line, line) for line in lines.split(data)) if swaps else data

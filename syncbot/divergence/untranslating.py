"""Guesses how upstream would write a line of the fork. Rules run one way, so each guess must be translated back."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

from syncbot.merge.catch_up import find_run
from syncbot.rewrite.record import Translation
from syncbot.rules.kinds.name import NameRule, spellings
from syncbot.rules.ruleset import RuleSet
from syncbot.text import lines

GUESSES = 16
"""How many are made for one line."""

_CHUNK = re.compile(r"-{0,2}\w+(?:[-./]\w+)*|\s+|.", re.ASCII)


def chunks(line: str) -> list[str]:
    """A line's flags, dotted names, spaces and marks. Joined, they are the line."""
    return _CHUNK.findall(line)


class Untranslator:
    """It knows the names of the rules, and whatever else they wrote in the mirror."""

    def __init__(self, rules: RuleSet, translations: Iterable[Translation]) -> None:
        sources: dict[str, Counter[str]] = defaultdict(Counter)
        for rule in rules.of(NameRule):
            for old, new in (*spellings(rule).items(), *rule.prose.items()):
                sources[new][old] += 1
        self._names = _any_of(sources)
        for firing in (firing for translation in translations for firing in translation.firings):
            before, after = firing.before.split(), firing.after.split()
            if firing.action in ("changed", "review") and firing.line == firing.last_line and before and after:
                sources[firing.after.strip()][firing.before.strip()] += 1
                if before[1:] and before[1:] == after[1:]:  # a flag, whose value was passed on
                    sources[after[0]][before[0]] += 1
        self._sources = {new: [old for old, _ in olds.most_common() if old != new] for new, olds in sources.items()}
        self._written = _any_of(new for new, olds in self._sources.items() if olds)

    def guesses(self, line: str, mirror: str = "", upstream: str = "") -> Iterator[str]:
        """The likeliest first. `mirror` is the line that the fork edited, and `upstream` what that came from."""
        own, translated, original = (chunks(each) for each in (line, mirror, upstream))
        kept = lines.matches(translated, own)
        known = {new: own[new] for new in kept.values()}
        by_rules = lines.hunks(translated, original)
        for hunk in by_rules:
            if run := find_run(kept, range(hunk.start, hunk.end)):
                known |= dict.fromkeys(run, "") | {run.start: "".join(original[hunk.new_start : hunk.new_end])}
            else:
                known = {new: text for new, text in known.items() if new not in map(kept.get, range(*hunk[:2]))}
        pieces = [(token, known.get(index)) for index, token in enumerate(own)]
        for hunk in (hunk for hunk in reversed(by_rules) if hunk.start == hunk.end):  # what the rules drop stays
            place = kept[hunk.start - 1] + 1 if hunk.start - 1 in kept else kept.get(hunk.start)
            if place is not None:
                pieces.insert(place, ("", "".join(original[hunk.new_start : hunk.new_end])))
        readings = [self._readings(pieces, self._written)]
        readings += [self._readings([(line, None)], pattern) for pattern in (self._written, self._names)]
        share = GUESSES // len(readings)
        return iter(dict.fromkeys("".join(parts) for each in readings for parts in islice(product(*each), share)))

    def _readings(self, pieces: Sequence[tuple[str, str | None]], pattern: re.Pattern[str]) -> list[list[str]]:
        """The choices for each part of a line. A piece comes with upstream's text for it, if that is known."""
        choices: list[list[str]] = []
        pending = ""
        for text, original in (*pieces, ("", "")):
            if original is None:
                pending += text
                continue
            for index, part in enumerate(pattern.split(pending)):
                choices.append(self._sources[part] or [part] if index % 2 else [part])
            choices.append([original])
            pending = ""
        return choices


def _any_of(texts: Iterable[str]) -> re.Pattern[str]:
    """Each as a word, or as a part of a snake, kebab or camel name."""

    def bounded(text: str) -> str:
        before = "(?<![A-Za-z])" if text[0].islower() else "(?<![A-Z])" if text[0].isupper() else ""
        return before + re.escape(text) + ("(?![a-z])" if text[-1].isalpha() else r"(?!\d)" * text[-1].isdigit())

    return re.compile(f"({'|'.join(map(bounded, sorted(texts, key=len, reverse=True))) or '(?!)'})")

"""Learns the lines in which each side names its own release: its version, and the date that changes with it."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from syncbot.learn.changelogs import is_changelog
from syncbot.learn.comparison import TreeComparison, Twin
from syncbot.learn.past_of_files import PastOfFiles
from syncbot.learn.proposal import Occurrence, Proposal, RuleEvidence, propose, slug
from syncbot.learn.releases import MANIFESTS, OF_SOMETHING_ELSE, BothReleases, Declaration, own_releases
from syncbot.learn.scopes import can_be_written, scope_pattern
from syncbot.rules.kinds.release import ReleaseRule, release_rules
from syncbot.rules.kinds.release.forms import ANY_TEXT, SUFFIX, VALUES, StampValue, lines_like
from syncbot.rules.kinds.release.stamps import PAGES, Stamps
from syncbot.rules.rule import Example
from syncbot.system.encoding import decode
from syncbot.text import lines
from syncbot.text.enclosing import enclosing
from syncbot.text.language import language_of
from syncbot.text.wording import first_few

_ANY_VALUE = re.compile(f"(?:(?P<date>{VALUES['<date>']})|{VALUES['<version>']})(?=(?P<suffix>{SUFFIX}))")
_BOUND = re.compile(r"""(?:[<>=~!]=|[\s"'][<>^~])\s*["']?v?$""")
_LONGEST_START = 60
_WORDS_BEFORE = (5, 3)
_RECENT = 3


class StampLine(NamedTuple):
    row: int
    """In upstream's file, from 0."""
    start: str
    """The translated line up to its last stamp, with marks for the values."""
    why: str


def learn_stamps(comparison: TreeComparison, upstream: PastOfFiles, fork: PastOfFiles) -> list[Proposal]:
    """One rule for the files that have the same forms."""
    releases = own_releases(comparison, upstream, fork)
    if releases is None:
        return []
    groups: dict[tuple[str, ...], list[tuple[Twin, StampLine]]] = {}
    for path in comparison.carried:
        is_in_place = path in comparison.twins and comparison.pairs[path] == comparison.placed(path)
        if is_in_place and can_be_written(path) and not is_changelog(path):
            file = _FileStamps(comparison, comparison.twins[path], releases, upstream)
            if forms := file.forms():
                groups.setdefault(tuple(dict.fromkeys(forms.values())), []).extend((file.twin, each) for each in forms)
    return [_proposal(comparison, releases, list(forms), places) for forms, places in groups.items()]


def _proposal(
    comparison: TreeComparison, releases: BothReleases, forms: list[str], places: list[tuple[Twin, StampLine]]
) -> Proposal:
    paths = list(dict.fromkeys(twin.path for twin, _ in places))
    first, line = places[0]
    rule = ReleaseRule(
        id=comparison.free_id(f"release-{slug(paths[0])}"),
        reason="The fork numbers its own releases.",
        scope=[scope_pattern(path) for path in paths],
        stamps=forms,
        examples=[Example(file=first.path, before=first.upstream[line.row])],
    )
    comparison.learned.append(rule)
    evidence = RuleEvidence(
        [Occurrence(twin.path, each.row + 1, twin.upstream[each.row], note=each.why) for twin, each in places]
    )
    return propose(rule, f"own version, now {releases.fork.current}: {first_few(paths, 1)}", evidence)


class _FileStamps:
    def __init__(self, comparison: TreeComparison, twin: Twin, releases: BothReleases, past: PastOfFiles) -> None:
        self._comparison = comparison
        self.twin = twin
        self._releases = releases
        self._past = past
        self._fork_path = comparison.pairs[twin.path]
        self._is_page = language_of(twin.path, "") in PAGES

    def forms(self) -> dict[StampLine, str]:
        """A form for each stamp that fits no other line, and if it can be had, one that fits the fork's line too."""
        found = list(self._lines())
        if not found:
            return {}
        path, comparison = self.twin.path, self._comparison
        translation = comparison.translator.translate(path, comparison.upstream.data[path])
        mirror, ours = decode(translation.data), comparison.fork.texts[self._fork_path]
        rows = {line.row for line in found}

        def fits_only_stamps(form: str) -> bool:
            fitting = Stamps(self._fork_path, mirror, [form]).clear.get(form)
            return bool(fitting) and all(translation.upstream_line(each.row + 1) - 1 in rows for each in fitting or ())

        forms = {}
        for line in found:
            if safe := list(filter(fits_only_stamps, _forms_of(line.start))):
                forms[line] = next((form for form in safe if lines_like(form, ours)), safe[0])
        return forms

    def _lines(self) -> Iterator[StampLine]:
        twin = self.twin
        known = release_rules(self._comparison.given.of(ReleaseRule), twin.path, self._fork_path)
        for row, line in enumerate(twin.upstream):
            if self._releases.upstream.current not in line and (row not in twin.successors or "-" not in line):
                continue
            translated = twin.translated[row]
            values, in_mirror = _values(line), _values(translated)
            is_known = any(rule.find_stamps(self._fork_path, translated).masked != translated for rule in known)
            if is_known or not translated.expandtabs().isprintable() or len(values) != len(in_mirror):
                continue
            reasons = {
                each: why for value, each in zip(values, in_mirror, strict=True) if (why := self._why(row, value))
            }
            if reasons:
                yield StampLine(row, _marked(translated, list(reasons)), next(iter(reasons.values())))

    def _why(self, row: int, value: StampValue) -> str | None:
        """The evidence that a value is a stamp, if there is enough."""
        twin, (declarations, upstream, fork) = self.twin, self._releases
        if value.mark == "<version>" and upstream.current not in _spellings([value]):
            return None
        if value.mark == "<version>" and Declaration(twin.path, row, upstream.current) in declarations:
            return f"declares the version; the fork has had {first_few(fork.values[::-1], _RECENT)}"
        if self._is_of_something_else(row, value):
            return None
        counterpart = twin.translated[row] if twin.is_explained(row) else twin.successors.get(row, "")
        own = [each for each in _values(counterpart) if each.mark == value.mark]
        why = self._why_date if value.mark == "<date>" else self._why_version
        return why(twin.upstream[row], value, own)

    def _is_of_something_else(self, row: int, value: StampValue) -> bool:
        """A dependency or a protocol may move in step with the releases, and its change is still a real one."""
        path, before = self.twin.path, self.twin.upstream[row][: value.start]
        around = None
        if not self._is_page:
            rows = lines.split(self._comparison.upstream.texts[path])
            around = enclosing(path, rows[:row], rows[row])
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", f"{path} {around or ''} {before}")
        return posixpath.basename(path) in MANIFESTS or bool(OF_SOMETHING_ELSE.search(words) or _BOUND.search(before))

    def _why_date(self, line: str, value: StampValue, own: list[StampValue]) -> str | None:
        if not own or value.text in _spellings(own):
            return None
        changes = list(self._settings(line, value).values())[1:][-_RECENT:]
        if changes and self._releases.upstream.commits.issuperset(changes):
            return f"upstream changes this date only with its version; the fork has {own[0].text}"
        return None

    def _why_version(self, line: str, value: StampValue, own: list[StampValue]) -> str | None:
        _, upstream, fork = self._releases
        spellings = _spellings(own)
        is_current = fork.current in spellings
        is_own_release = is_current or not spellings.isdisjoint({*fork.values} - {*upstream.values})
        # On a page the fork may have any other text, as long as it does not name one of upstream's releases.
        if not is_own_release and not (self._is_page and spellings.isdisjoint(upstream.values)):
            return None
        past = list(self._settings(line, value))[-_RECENT:]
        if any({text, text + value.suffix}.isdisjoint(upstream.values) for text in past):
            return None
        if len(past) > 1:
            has = own[0].text + own[0].suffix if len(own) == 1 else "other text"
            return f"upstream's releases {past[-2]} and {past[-1]} were here; the fork has {has}"
        if is_current and fork.current != upstream.current:
            return f"each side has its own version here: {upstream.current} and {fork.current}"
        return None

    def _settings(self, line: str, value: StampValue) -> dict[str, str]:
        """Each value that upstream has had in this place, oldest first, with the commit that set it."""
        form = _marked(line, [each for each in _values(line) if each.start <= value.start])
        settings: dict[str, str] = {}
        for commit, added in self._past.added_lines(self.twin.path):
            for fitting in lines_like(form, added):
                settings.setdefault(fitting.values[-1].text, commit.id)
        return settings


def _values(line: str) -> list[StampValue]:
    return [
        StampValue("<date>" if match["date"] else "<version>", match.start(), match[0], match["suffix"])
        for match in _ANY_VALUE.finditer(line)
    ]


def _spellings(values: list[StampValue]) -> set[str]:
    return {text for value in values for text in (value.text, value.text + value.suffix)}


def _marked(line: str, values: list[StampValue]) -> str:
    """The line up to the last of these values, and the quote that closes it."""
    starts = [0, *(value.end for value in values)]
    closing = line[starts[-1] : starts[-1] + 1]
    marked = "".join(line[start : value.start] + value.mark for start, value in zip(starts, values, strict=False))
    return marked + (closing if closing in ("'", '"') else "")


def _forms_of(start: str) -> list[str]:
    """The whole start of a line, and its last words. A long start is the last resort, as any rewording breaks it."""
    first_mark = min(start.find(mark) for mark in VALUES if mark in start)
    words = [word.start() for word in re.finditer(r"\S+", start[:first_mark]) if re.search(r"\w\w", word[0])]
    ends = [f"{ANY_TEXT} {start[words[-count] :]}" for count in _WORDS_BEFORE if len(words) > count]
    return [start, *ends] if first_mark <= _LONGEST_START else [*ends, start]

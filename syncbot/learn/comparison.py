"""Upstream and the fork side by side, under a growing set of rules. Every rule is tried with the real translator."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import msgspec

from syncbot.formats.documents import FORMAT_VERSION
from syncbot.git.runner import Git, TreeEntry
from syncbot.learn.pairing import pair_files, pair_lines
from syncbot.learn.proposal import Occurrence, Rejection, RuleEvidence, sample
from syncbot.rules.rule_file import AnyRule, RuleFile
from syncbot.rules.ruleset import RuleSet
from syncbot.system.encoding import decode
from syncbot.text import lines
from syncbot.text.language import MAX_FILE_BYTES, is_binary
from syncbot.translate.paths import is_safe
from syncbot.translate.translator import Translator

LEARNED = "learned.yaml"
"""The file for accepted rules. It sorts before local.yaml, so the rules that people wrote there win."""
_ON_TRIAL = "learned.z.yaml"


class Snapshot:
    """The files of a commit, and the content of those that are text."""

    def __init__(self, git: Git, commit: str) -> None:
        self.git = git
        self.commit = commit
        self.entries: dict[str, TreeEntry] = {path: entry for path, entry in git.tree(commit).items() if is_safe(path)}
        files = {path: entry.oid for path, entry in self.entries.items() if entry.is_file}
        blobs = git.blobs(files.values())
        self.binaries = {path for path, oid in files.items() if oid in blobs and is_binary(blobs[oid])}
        self.data = {
            path: blobs[oid]
            for path, oid in files.items()
            if oid in blobs and path not in self.binaries and len(blobs[oid]) <= MAX_FILE_BYTES
        }
        self.texts = {path: decode(data) for path, data in self.data.items()}


class UnexplainedLines(NamedTuple):
    """Neighbouring lines that the rules do not explain."""

    old: list[str]
    """As upstream wrote them."""
    translated: list[str]
    new: list[str]
    """The fork's lines in their place."""


class Twin:
    """An upstream text file, its translation and the fork's file. Lines are held without their outer spaces."""

    def __init__(self, path: str, data: bytes, fork_text: str, translator: Translator) -> None:
        self.path = path
        self.upstream = _stripped(decode(data))
        self.fork = _stripped(fork_text)
        self.fork_lines = frozenset(self.fork) - {""}
        translation = translator.translate(path, data)
        self.translated = [""] * len(self.upstream)
        """What each upstream line became: nothing, one line, or several joined by newlines."""
        for number, line in enumerate(_stripped(decode(translation.data)), 1):
            index = min(translation.upstream_line(number), len(self.upstream)) - 1
            self.translated[index] = f"{self.translated[index]}\n{line}".strip()

    def is_explained(self, index: int) -> bool:
        return all(line in self.fork_lines for line in self.translated[index].split("\n") if line)

    @cached_property
    def unexplained(self) -> list[int]:
        return [index for index in range(len(self.upstream)) if not self.is_explained(index)]

    @cached_property
    def _hunks(self) -> list[lines.Hunk]:
        return lines.hunks(self.translated, self.fork) if self.unexplained else []

    @cached_property
    def changes(self) -> list[UnexplainedLines]:
        return [
            UnexplainedLines(self.upstream[start:end], self.translated[start:end], self.fork[new_start:new_end])
            for start, end, new_start, new_end in self._hunks
        ]

    @cached_property
    def successors(self) -> dict[int, str]:
        """For an unexplained line, the fork's line that took its place, where one is alike enough."""
        return {
            hunk.start + old: change.new[new]
            for hunk, change in zip(self._hunks, self.changes, strict=True)
            for old, new in pair_lines(change.translated, change.new)
            if not self.is_explained(hunk.start + old)
        }


def _stripped(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n")]


class RuleTrial(NamedTuple):
    """What would come of adding some rules."""

    added: Sequence[AnyRule]
    translator: Translator
    twins: dict[str, Twin]
    evidence: RuleEvidence


def with_rules(rules: RuleSet, added: Sequence[AnyRule]) -> RuleSet:
    """A rule set as it would be with more rules at the end of the file of learned ones."""
    content = msgspec.to_builtins(RuleFile(version=FORMAT_VERSION, rules=list(added)))
    return RuleSet(rules.files | {_ON_TRIAL: json.dumps(content, ensure_ascii=False).encode()})


class TreeComparison:
    """Only the files that the rules carry are compared: the others are explained already."""

    def __init__(self, upstream: Snapshot, fork: Snapshot, rules: RuleSet) -> None:
        self.upstream = upstream
        self.fork = fork
        self.given = rules
        self.learned: list[AnyRule] = []
        self.rejected: list[Rejection] = []
        self._doubted: set[tuple[str, int | None]] = set()
        self.translator = Translator(rules)
        self.pairs: dict[str, str] = {}
        """The fork's path for each upstream path that has a counterpart, by the rules or by its content."""
        self.twins: dict[str, Twin] = {}
        self.pair()

    def placed(self, path: str) -> str:
        return self.translator.paths.place(path).path

    @property
    def carried(self) -> list[str]:
        return [path for path in self.upstream.entries if self.translator.paths.place(path).treatment == "carried"]

    def pair(self) -> None:
        """Match the files up again, after rules that move some."""
        carried = self.carried
        pairs = {path: self.placed(path) for path in carried if self.placed(path) in self.fork.entries}
        claimed = {self.placed(path) for path in self.upstream.entries}
        strays = {path: text for path, text in self.fork.texts.items() if path not in claimed}
        lacking = {path: self._translated(path) for path in carried if path not in pairs and path in self.upstream.data}
        pairs |= pair_files(lacking, strays)
        known = {path: twin for path, twin in self.twins.items() if pairs.get(path) == self.pairs[path]}
        self.pairs = pairs
        self.twins = {
            path: known.get(path) or self._twin(path, self.translator)
            for path, fork_path in sorted(pairs.items())
            if path in self.upstream.texts and fork_path in self.fork.texts
        }

    def _translated(self, path: str) -> str:
        return decode(self.translator.translate(path, self.upstream.data[path]).data)

    def _twin(self, path: str, translator: Translator) -> Twin:
        return Twin(path, self.upstream.data[path], self.fork.texts[self.pairs[path]], translator)

    def free_id(self, wanted: str) -> str:
        taken = {*self.given.origins, *(rule.id for rule in self.learned)}
        numbered = (f"{wanted}-{number}" for number in range(2, len(taken) + 3))
        return next(rule_id for rule_id in (wanted, *numbered) if rule_id not in taken)

    def attempt(self, added: Sequence[AnyRule], trigger: re.Pattern[str]) -> RuleTrial:
        """Try rules on the paths and texts in which `trigger` occurs."""
        translator = Translator(with_rules(self.given, [*self.learned, *added]))
        twins = {path: self._twin(path, translator) for path in self.twins if trigger.search(self.upstream.texts[path])}
        evidence = RuleEvidence()
        for path, twin in twins.items():
            _weigh_lines(self.twins[path], twin, evidence)
        for path in filter(trigger.search, self.carried):
            _weigh_path(path, self.placed(path), translator.paths.translate(path), self.fork.entries, evidence)
        return RuleTrial(added, translator, twins, evidence)

    def adopt(self, trial: RuleTrial) -> None:
        self.learned += trial.added
        self.translator = trial.translator
        self.twins |= trial.twins

    def reject(self, rule: AnyRule, summary: str, why: str, evidence: RuleEvidence) -> None:
        """Note that some places only look as if they followed a rule."""
        if not self.is_doubted(evidence):
            self.rejected.append(Rejection(rule.id, summary, why, sample(evidence.agreeing)))
        self._doubted.update((place.path, place.line) for place in evidence.agreeing)

    def is_doubted(self, evidence: RuleEvidence) -> bool:
        """Whether it is mostly that of a rejected rule, read in another way."""
        return 2 * sum((place.path, place.line) in self._doubted for place in evidence.agreeing) > len(
            evidence.agreeing
        )

    def place_again(self) -> None:
        """Bring in the rules that were added to `learned` with no trial, as they change no text."""
        self.translator = Translator(with_rules(self.given, self.learned))

    def edits(self) -> Iterator[tuple[str, str, str]]:
        """Each unexplained line or path that has a likely successor: its file, upstream's text and the fork's."""
        for path, fork_path in self.pairs.items():
            if self.placed(path) != fork_path:
                yield path, path, fork_path
        for path, twin in self.twins.items():
            for index, successor in twin.successors.items():
                yield path, twin.upstream[index], successor

    def survey(self, is_wanted: Callable[[str], bool]) -> RuleEvidence:
        """How the rules so far fare on some of upstream's lines."""
        evidence = RuleEvidence()
        for path, twin in self.twins.items():
            for index, line in enumerate(twin.upstream):
                if is_wanted(line) and twin.is_explained(index):
                    evidence.agreeing.append(Occurrence(path, index + 1, line, twin.translated[index] or None))
                elif is_wanted(line):
                    evidence.otherwise.append(Occurrence(path, index + 1, line, twin.successors.get(index)))
        return evidence

    def divergence(self) -> int:
        """The carried lines of upstream that the fork does not have where the rules put them."""
        total = 0
        for path in self.carried:
            if path in self.twins and self.pairs[path] == self.placed(path):
                total += len(self.twins[path].unexplained)
            elif self.placed(path) not in self.fork.entries:
                total += sum(map(bool, _stripped(self.upstream.texts.get(path, ""))))
        return total


def _weigh_lines(before: Twin, after: Twin, evidence: RuleEvidence) -> None:
    for index, (was, now) in enumerate(zip(before.translated, after.translated, strict=True)):
        if was == now:
            continue
        place = (after.path, index + 1, after.upstream[index])
        if before.is_explained(index) and not (now and after.is_explained(index)):
            evidence.kept.append(Occurrence(*place, was))
        elif not after.is_explained(index):
            evidence.otherwise.append(Occurrence(*place, before.successors.get(index)))
        elif not before.is_explained(index):
            evidence.agreeing.append(Occurrence(*place, now or None))


def _weigh_path(path: str, was: str, now: str, fork: Mapping[str, TreeEntry], evidence: RuleEvidence) -> None:
    if was != now and was in fork:
        evidence.kept.append(Occurrence(path, None, path, was))
    elif was != now and now in fork:
        evidence.agreeing.append(Occurrence(path, None, path, now))

"""Offers a join of two sides' edits that do not overlap. That is too often wrong to apply, so it is only shown.

A suggestion is offered only if its file then compiles or parses, and passes the fast checks.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from syncbot.audit.merge_checks import MergeChecker
from syncbot.fork.merge_report import FileResult
from syncbot.formats.finding import Finding
from syncbot.git.blob_store import BlobStore
from syncbot.git.ort import Merged
from syncbot.merge.accounting.clean_merges import sources_of
from syncbot.merge.accounting.gate import Sources, judge_answers
from syncbot.merge.resolving.joins import joins, touched
from syncbot.merge.resolving.resolver import Answer
from syncbot.system.cache import Cache, digest
from syncbot.system.encoding import encode
from syncbot.text import conflict_blocks, lines
from syncbot.text.conflict_blocks import Block, Segment
from syncbot.text.language import language_of
from syncbot.text.lines import spliced
from syncbot.text.python.parsing import compiles
from syncbot.text.shell.words import QUOTED_JSON
from syncbot.text.syntax_faults import is_well_formed, syntax_fault

_MAX_CHARACTERS = 6000
"""A larger block is not compared word by word."""
_MOST_IN_A_FILE = 20
"""Each costs a reading of the whole file."""
_ROUNDS = 3
"""Of the fast checks. A file with more suggestions has several tried at once."""
_Join = tuple[int, list[str], str]
"""A block's index, the lines for it, and a side of the other blocks with which the file parses."""


class _Trial(NamedTuple):
    """A file with some suggestions taken, and one side of its other blocks."""

    path: str
    segments: list[Segment]
    taken: dict[int, list[str]]
    side: str

    def pieces(self) -> Iterator[str]:
        for index, segment in enumerate(self.segments):
            yield "".join(self.taken[index]) if index in self.taken else conflict_blocks.taking([segment], self.side)

    def segment_at(self, line: int | None) -> int | None:
        passed = 0
        for index, piece in enumerate(self.pieces()):
            passed += piece.count("\n")
            if line is not None and line <= passed:
                return index
        return None

    def changed_lines(self) -> str:
        blocks = (each for index in self.taken if isinstance(each := self.segments[index], Block))
        return "".join(line for ours, base, theirs in blocks for side in (ours, theirs) for line in touched(base, side))

    def is_refuted_by(self, finding: Finding) -> bool:
        if finding.path != self.path:  # such as a caller of what the suggestion changes
            changed = self.changed_lines()
            names = re.findall(r"[\w-]+", finding.subject)[-1:]
            return finding.severity == "error" and all(name in changed for name in names)
        index = self.segment_at(finding.line)
        is_in_another_block = index is not None and isinstance(self.segments[index], Block)
        hides_the_rest = finding.check == "syntax-error"
        return index in self.taken or hides_the_rest or (finding.severity == "error" and not is_in_another_block)


class TriedRound(NamedTuple):
    """Some files that were checked together, and all that was found around them."""

    trials: list[_Trial]
    findings: list[Finding]


def try_suggestions(
    paths: Iterable[str], merged: Merged, store: BlobStore, checker: MergeChecker
) -> Iterator[TriedRound]:
    rounds: list[dict[str, _Trial]] = [{} for _ in range(_ROUNDS)]
    conflicts = {path: merged.unmerged[path] for path in paths}
    files = [(path, each.segments, sources_of(store, each.stages)) for path, each in conflicts.items() if each.blocks]
    joins_of = Cache("suggestions").map(
        lambda file: list(_parsing(*file)), files, lambda file: digest(ascii(file)), list[_Join]
    )
    for (path, segments, _), found in zip(files, joins_of, strict=True):
        for number, (index, text_lines, side) in enumerate(found):
            rounds[number % _ROUNDS].setdefault(path, _Trial(path, segments, {}, side)).taken[index] = text_lines
    for trials in filter(None, rounds):
        tried = {
            path: store.add(merged.tree[path].mode, encode("".join(each.pieces()))) for path, each in trials.items()
        }
        changed = "".join(each.changed_lines() for each in trials.values())
        yield TriedRound(list(trials.values()), checker.findings_around(merged.tree | tried, tried, changed))


def add_suggestions(files: Iterable[FileResult], rounds: Iterable[TriedRound], known: Iterable[Finding]) -> None:
    """Changes the conflicts of these files. `known` is what the checks find without any suggestion."""
    by_path, excused = {file.path: file for file in files}, {each.identity for each in known}
    for trials, found in rounds:
        findings = [each for each in found if each.identity not in excused]
        for trial in (each for each in trials if each.path in by_path and not any(map(each.is_refuted_by, findings))):
            starts = conflict_blocks.starting_lines(trial.segments)
            texts = {starts[index]: "".join(text_lines) for index, text_lines in trial.taken.items()}
            for each in by_path[trial.path].conflicts:
                each.suggestion = texts.get(each.line or 0, each.suggestion)


def _parsing(path: str, segments: list[Segment], sources: Sources) -> Iterator[_Join]:
    """For each block that has one, a join with which the file parses, whichever side the other blocks take."""
    blocks = {index: each for index, each in enumerate(segments) if isinstance(each, Block)}
    joined = [(index, *found) for index, block in blocks.items() if (found := _candidates(block))[0]]
    others = ("ours", "theirs") if len(blocks) > 1 and joined else ()
    sides = [side for side in others if _parses(_Trial(path, segments, {}, side))] or ["ours"]
    for index, candidates, is_by_lines in joined[:_MOST_IN_A_FILE]:
        for candidate in candidates:
            trials = [_Trial(path, segments, {index: candidate}, side) for side in sides]
            answers = {index: Answer(candidate)}
            if all(map(_parses, trials)) and not (
                is_by_lines and judge_answers(path, sources, segments, answers).refused
            ):
                yield index, candidate, sides[0]
                break


def _parses(trial: _Trial) -> bool:
    text = "".join(trial.pieces())
    language = language_of(trial.path, text)
    if language == "shell" and trial.taken:
        plain = (conflict_blocks.taking(trial.segments, side) for side in ("ours", "theirs"))
        if _broken_json(text) > min(map(_broken_json, plain)):
            return False
    try:
        return compiles(text) if language == "python" else syntax_fault(language, text) is None
    except RecursionError:
        return False


def _broken_json(script: str) -> int:
    """How many of a script's quoted JSON values do not parse. To the shell they are only strings."""
    values = (
        match[0][1:-1].replace('\\"', '"') if match[0][0] == '"' else match[0][1:-1]
        for match in QUOTED_JSON.finditer(script)
    )
    return sum(not is_well_formed("json", value) for value in values)


def _candidates(block: Block) -> tuple[list[list[str]], bool]:
    """By lines if that works, or else by words; and whether it was by lines."""
    if by_lines := joins(*block):
        return by_lines, True
    is_small = sum(len(line) for side in block for line in side) <= _MAX_CHARACTERS
    text = _join_words(*map(_words, block)) if is_small else None
    return [lines.split(text)] if text and text.endswith("\n") else [], False


def _words(text_lines: Sequence[str]) -> list[str]:
    return re.findall(r"\w+|\s+|\S", "".join(text_lines))


def _join_words(ours: Sequence[str], base: Sequence[str], theirs: Sequence[str]) -> str | None:
    """Edits that touch would run together into one word. So would the scraps that are left of a rewritten line."""
    mine = lines.edits(base, ours)
    others = [edit for edit in lines.edits(base, theirs) if edit not in mine]
    if any(one[0] <= other[1] and other[0] <= one[1] for one in mine for other in others):
        return None
    removed = sum(end - start for start, end, _ in (*mine, *others))
    return "".join(spliced(base, [*mine, *others])) if 2 * removed <= len(base) else None

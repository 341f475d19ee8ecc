"""Proposes rules for the edits that repeat, so that upstream's new lines arrive as the fork would write them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import msgspec

from syncbot.divergence.survey import Survey
from syncbot.divergence.untranslating import chunks
from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork
from syncbot.learn.comparison import Snapshot, TreeComparison, with_rules
from syncbot.learn.learner import learn
from syncbot.learn.proposal import Proposal, Rejection, propose, slug
from syncbot.learn.vetting import vet
from syncbot.rules.kinds.text import TextRule
from syncbot.rules.rule import Example
from syncbot.text import lines
from syncbot.text.wording import excerpt

_REWRITING_KINDS = ("name", "module", "text", "protect", "flag-family", "flag")
_FEWEST = 3
_MOST_TRIALS = 200
_SHORTEST_TEXT = 6
_LONGEST_ID = 40


class RepeatRules(msgspec.Struct, kw_only=True):
    upstream_commit: str
    proposals: list[Proposal]
    rejected: list[Rejection]
    written: str | None = None
    """The file that the rules were added to."""


class _Replacement(NamedTuple):
    """In upstream's words and in the fork's. Without new text, a whole line is dropped."""

    old: str
    new: str | None

    def rule(self, rule_id: str) -> TextRule:
        pattern = re.escape(self.old).replace("\\ ", " ")
        if self.new is None:
            pattern, reason = rf"(?m)^[ \t]*{pattern}[ \t]*\r?\n", f"The fork drops the line `{self.old}`."
        else:
            pattern = r"(?<![\w-])" * _is_word(self.old[0]) + pattern + r"(?![\w-]|\.\w)" * _is_word(self.old[-1])
            reason = f"The fork writes `{self.new}` for `{self.old}`."
        example = Example(before=f"{self.old}\n")
        to = (self.new or "").replace("\\", "\\\\")
        return TextRule(id=rule_id, reason=reason, pattern=pattern, to=to, review=self.new is None, examples=[example])

    @property
    def summary(self) -> str:
        return f"{excerpt(self.old)} -> {'(dropped)' if self.new is None else excerpt(self.new)}"


def propose_rules(fork: Fork, only: Collection[str] = ()) -> RepeatRules:
    """The learner's renames and flags come first. What is left gets rules for plain text, weighed in the same way."""
    survey = Survey(fork)
    learned = learn(fork, only=_REWRITING_KINDS)
    rules = with_rules(fork.rules, [proposal.rule for proposal in learned.proposals])
    mirror = survey.state.mirror
    comparison = TreeComparison(Snapshot(mirror.upstream, mirror.tree), Snapshot(fork.git, learned.fork_commit), rules)
    proposals = [*learned.proposals, *_text_rules(comparison, _own_lines(survey))]
    if unknown := sorted(set(only) - {proposal.rule.id for proposal in proposals}):
        raise SyncbotError(f"no proposal has the id {unknown[0]}", "Give an id that `syncbot divergence rules` prints.")
    passing, rejected = vet(fork, [each for each in proposals if not only or each.rule.id in only])
    return RepeatRules(upstream_commit=learned.upstream_commit, proposals=passing, rejected=rejected)


def _own_lines(survey: Survey) -> dict[str, set[int]]:
    """Upstream's lines that the fork has edited itself. A rule for a stale copy would undo upstream's work."""
    found: dict[str, set[int]] = defaultdict(set)
    for edit, file, hunks in survey.select(())[0]:
        if file.source and edit.kind in ("own", "own-comment", "comment"):
            found[file.source.upstream_path].update(line for each in hunks for line in range(*file.upstream_span(each)))
    return found


def _text_rules(comparison: TreeComparison, own: dict[str, set[int]]) -> Iterator[Proposal]:
    """The reading that explains most lines is tried first, and of those the shortest."""
    places: dict[_Replacement, set[tuple[str, int]]] = defaultdict(set)
    for path, twin in comparison.twins.items():
        for index in own.get(path, set()).intersection(twin.unexplained):
            for reading in _readings(twin.upstream[index], twin.translated[index], twin.successors.get(index)):
                places[reading].add((path, index))
    explained: set[tuple[str, int]] = set()
    repeated = (reading for reading in places if len(places[reading]) >= _FEWEST)
    for reading in sorted(repeated, key=lambda each: (-len(places[each]), len(each.old), each.summary))[:_MOST_TRIALS]:
        if len(places[reading] - explained) < _FEWEST:
            continue
        rule_id = comparison.free_id(
            f"{'drop' if reading.new is None else 'replace'}-{slug(reading.old[:_LONGEST_ID])}"
        )
        rule = reading.rule(rule_id)
        trial = comparison.attempt([rule], re.compile(re.escape(reading.old)))
        if trial.evidence.is_convincing(_FEWEST):
            comparison.adopt(trial)
            explained |= places[reading]
            yield propose(rule, reading.summary, trial.evidence)


def _readings(upstream: str, translated: str, own: str | None) -> Iterator[_Replacement]:
    """The part of a line that the fork changed, with more and more of what stands around it."""
    if own is None:
        yield from [_Replacement(upstream, None)] if _is_telling(upstream) and _is_whole(upstream) else ()
        return
    original, theirs, ours = (chunks(line) for line in (upstream, translated, own))
    if not (changes := lines.hunks(theirs, ours)):
        return
    by_rules = lines.hunks(theirs, original)
    start, after = changes[0].start, len(theirs) - changes[-1].end
    for left, right in ((0, 0), (2, 0), (0, 2), (2, 2), (4, 0), (len(theirs), len(theirs))):
        first, last = max(start - left, 0), len(theirs) - max(after - right, 0)
        if any(hunk.start < edge < hunk.end for hunk in by_rules for edge in (first, last)):
            continue
        old = "".join(original[_shifted(first, by_rules) : _shifted(last, by_rules)])
        new = "".join(ours[first : len(ours) - (len(theirs) - last)])
        # With the old text in the new, a second translation would change it again.
        if _is_telling(old) and _is_whole(old) and _is_whole(new) and old not in new:
            yield _Replacement(old, new)


def _shifted(index: int, hunks: Sequence[lines.Hunk]) -> int:
    return index + next((hunk.new_end - hunk.end for hunk in reversed(hunks) if hunk.end <= index), 0)


def _is_telling(text: str) -> bool:
    return len(re.findall(r"[^\W\d]", text)) >= _SHORTEST_TEXT


def _is_whole(text: str) -> bool:
    """It closes each bracket and double quote that it opens."""
    is_closed = all(text.count(opening) == text.count(closing) for opening, closing in ("()", "[]", "{}"))
    return is_closed and text.count('"') % 2 == 0 and text == text.strip()


def _is_word(character: str) -> bool:
    return re.match(r"[\w-]", character) is not None

"""Learns renames, with their casing, from the words that the fork swapped."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from syncbot.learn.comparison import RuleTrial, TreeComparison
from syncbot.learn.flags import flags_in
from syncbot.learn.proposal import MIN_SUPPORT, Proposal, RuleEvidence, propose, slug
from syncbot.learn.substitutions import Swap, squashed, swaps
from syncbot.rules.kinds.name import NameRule, spellings
from syncbot.rules.kinds.text import TextRule
from syncbot.rules.rule import Example

_MAX_TRIALS = 200
_MIN_FILES = 2
_AGREEING_PER_KEPT = 3
_OTHERWISE_PER_AGREEING = 2
_RIVAL = 2 / 3
"""A longer reading with this share of the votes is tried beside the shorter one."""


@dataclass
class _Candidate:
    """The swaps of one name for another, in any spelling."""

    old: str
    new: str
    swaps: list[Swap] = field(default_factory=list)
    paths: set[str] = field(default_factory=set)

    @property
    def trigger(self) -> re.Pattern[str]:
        return re.compile("[-_]?".join(map(re.escape, self.old)), re.IGNORECASE)

    def is_rival_of(self, other: "_Candidate") -> bool:
        return other.old in self.old and other.new in self.new and len(self.swaps) >= _RIVAL * len(other.swaps)


def learn_names(comparison: TreeComparison, min_support: int | None = None) -> Iterator[Proposal]:
    """The best-supported rename first. Each one pairs more files and lines, which can show the next."""
    min_support = min_support or _support_beyond_chance(comparison)
    tried: set[tuple[str, str]] = set()
    while len(tried) < _MAX_TRIALS and (found := _next_rename(comparison, min_support, tried)):
        rule, trial = found
        comparison.adopt(trial)
        if any(place.line is None for place in trial.evidence.agreeing):
            comparison.pair()
        yield propose(rule, _summary(rule), trial.evidence)


def _support_beyond_chance(comparison: TreeComparison) -> int:
    """The larger the project, the more often a few unrelated edits swap the same word: one more line a digit."""
    size = sum(len(twin.upstream) for twin in comparison.twins.values())
    return max(MIN_SUPPORT, len(str(size)) - 1)


def _next_rename(
    comparison: TreeComparison, min_support: int, tried: set[tuple[str, str]]
) -> tuple[NameRule | TextRule, RuleTrial] | None:
    candidates = _candidates(comparison, min_support)
    unchanged = _unchanged_text(comparison)
    for leader in candidates:
        if (leader.old, leader.new) in tried or len(tried) >= _MAX_TRIALS or _is_mostly_kept(leader, unchanged):
            continue
        readings = []
        for candidate in (rival for rival in candidates if rival.is_rival_of(leader)):
            tried.add((candidate.old, candidate.new))
            rule = _rule(comparison, candidate, unchanged)
            trial = comparison.attempt([rule], candidate.trigger)
            if _is_convincing(trial.evidence, min_support):
                readings.append((rule, trial))
        if readings:
            return max(readings, key=lambda reading: _merit(reading[1].evidence))
    return None


def _candidates(comparison: TreeComparison, min_support: int) -> list[_Candidate]:
    """By their votes, and the shorter reading first. Flags and their attributes are left to the flag rules."""
    flags = {squashed(flag) for text in comparison.upstream.texts.values() for flag in flags_in(text)}
    known = {squashed(old) for rule in comparison.translator.rules.of(NameRule) for old in spellings(rule)}
    found: dict[tuple[str, str], _Candidate] = {}
    for path, old_line, new_line in comparison.edits():
        for swap in swaps(old_line, new_line):
            key = squashed(swap.old), squashed(swap.new)
            attribute = swap.chunk.rpartition(".")[2]
            spells_a_flag = attribute.startswith("--") or ("_" in attribute and squashed(attribute) in flags)
            if not spells_a_flag and key[0] not in known:
                candidate = found.setdefault(key, _Candidate(*key))
                candidate.swaps.append(swap)
                candidate.paths.add(path)
    frequent = [
        candidate
        for candidate in found.values()
        if len(candidate.swaps) >= min_support
        and len(candidate.paths) >= min(min_support, _MIN_FILES)
        and not _is_translated(comparison, candidate.swaps[0])
    ]
    return sorted(frequent, key=lambda candidate: (-len(candidate.swaps), len(candidate.old), candidate.old))


def _is_translated(comparison: TreeComparison, swap: Swap) -> bool:
    """Whether the rules make this swap already, so that its line differs for another reason."""
    return comparison.translator.translate("example.py", swap.old.encode()).data == swap.new.encode()


def _unchanged_text(comparison: TreeComparison) -> str:
    """The lines that the fork has just as upstream wrote them."""
    return "\n".join(line for twin in comparison.twins.values() for line in twin.upstream if line in twin.fork_lines)


def _occurrences(spelling: str, text: str) -> int:
    if spelling not in text:
        return 0
    letters = "A-Za-z" if spelling[0].islower() else "A-Z"
    return len(re.findall(rf"{re.escape(spelling)}(?<![{letters}]{re.escape(spelling)})(?![a-z])", text))


def _is_mostly_kept(candidate: _Candidate, unchanged: str) -> bool:
    """A cheap test that spares most trials."""
    commonest = Counter(swap.old for swap in candidate.swaps).most_common(1)[0][0]
    return _occurrences(commonest, unchanged) > len(candidate.swaps)


def _is_convincing(evidence: RuleEvidence, min_support: int) -> bool:
    agreeing = len(evidence.agreeing)
    return (
        agreeing >= max(min_support, _AGREEING_PER_KEPT * len(evidence.kept))
        and agreeing * _OTHERWISE_PER_AGREEING >= len(evidence.otherwise)
        and evidence.files >= min(min_support, _MIN_FILES)
    )


def _merit(evidence: RuleEvidence) -> float:
    """Of two readings that explain about the same lines, this favours the one that touches fewer others."""
    mistakes = _AGREEING_PER_KEPT * len(evidence.kept) + len(evidence.otherwise) / _OTHERWISE_PER_AGREEING
    return len(evidence.agreeing) - mistakes


def _rule(comparison: TreeComparison, candidate: _Candidate, unchanged: str) -> NameRule | TextRule:
    votes = Counter((swap.old, swap.new) for swap in candidate.swaps)
    old, new = max(votes, key=lambda pair: (pair[0].islower(), votes[pair]))
    rule_id = comparison.free_id(f"rename-{slug(old)}")
    reason = f"The fork writes {new} for {old}."
    if re.search("[./]", old + new):  # an address or a dotted path has one spelling, and must not move files
        pattern = rf"(?<![\w-]){re.escape(old)}(?![\w-])"
        return TextRule(id=rule_id, reason=reason, pattern=pattern, to=new, examples=[Example(before=old, after=new)])
    rule = NameRule(id=rule_id, reason=reason, source=old, to=new)
    _learn_casing(rule, candidate.swaps, unchanged)
    articles = Counter(swap.article for swap in candidate.swaps if swap.article)
    if articles:
        rule.article = "an" if articles["an"] > articles["a"] else "a"
    seen = sorted({swap.old for swap in candidate.swaps} | {old}, reverse=True)
    rule.examples = [Example(before=", ".join(seen), file="example.py")]
    rule.examples += [Example(before=spelling) for spelling in rule.prose]
    return rule


def _learn_casing(rule: NameRule, found: list[Swap], unchanged: str) -> None:
    """Record each spelling that the rule would not derive, and each that reads otherwise where it stands alone."""
    derived = spellings(rule)
    inside: dict[str, Counter[str]] = defaultdict(Counter)
    alone: dict[str, Counter[str]] = defaultdict(Counter)
    for swap in found:
        (alone if swap.is_alone else inside)[swap.old][swap.new] += 1
    for old in sorted({*inside, *alone}):
        in_identifiers = (inside[old] or alone[old]).most_common(1)[0][0]
        if old != rule.source and derived.get(old) != in_identifiers:
            rule.forms[old] = in_identifiers
        if alone[old] and (in_prose := alone[old].most_common(1)[0][0]) != rule.forms.get(old, derived.get(old)):
            rule.prose[old] = in_prose
    for old in derived:  # a fork may keep one spelling, such as that of its environment variables
        if old != rule.source and old not in inside and old not in alone and _occurrences(old, unchanged):
            rule.forms[old] = old


def _summary(rule: NameRule | TextRule) -> str:
    if isinstance(rule, TextRule):
        return f"{rule.examples[0].before} -> {rule.to}"
    in_prose = [f"{old} -> {new} in prose" for old, new in rule.prose.items()]
    return ", ".join([*(f"{old} -> {new}" for old, new in sorted(spellings(rule).items(), reverse=True)), *in_prose])

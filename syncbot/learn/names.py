"""Learns renames, with their casing, from the words that the fork swapped."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from syncbot.learn.comparison import RuleTrial, TreeComparison
from syncbot.learn.flags import flags_in
from syncbot.learn.kept_uses import KeptUses, header_pattern
from syncbot.learn.module_paths import learn_module_paths
from syncbot.learn.own_work import SwapPlace, why_no_rename
from syncbot.learn.proposal import MIN_FILES, MIN_SUPPORT, Proposal, RuleEvidence, propose, slug
from syncbot.learn.substitutions import Swap, squashed, swaps
from syncbot.learn.upstream_work import UpstreamWork
from syncbot.rules.kinds.name import NameRule, spellings
from syncbot.rules.kinds.protect import ProtectRule
from syncbot.rules.kinds.text import TextRule
from syncbot.rules.rule import Example

_MAX_TRIALS = 200
_ONE_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_RIVAL = 2 / 3
"""A longer reading with this share of the votes is tried beside the shorter one."""


@dataclass
class _Candidate:
    """The swaps of one name for another, in any spelling."""

    old: str
    new: str
    places: list[SwapPlace] = field(default_factory=list)

    @property
    def swaps(self) -> list[Swap]:
        return [place.swap for place in self.places]

    @property
    def trigger(self) -> re.Pattern[str]:
        return re.compile("[-_]?".join(map(re.escape, self.old)), re.IGNORECASE)

    def is_rival_of(self, other: "_Candidate") -> bool:
        return other.old in self.old and other.new in self.new and len(self.places) >= _RIVAL * len(other.places)

    def follows(self, renames: Iterable[tuple[str, str]]) -> bool:
        """Whether it is one word, and all that changes in it is one of these names."""
        is_one_word = all(_ONE_WORD.fullmatch(swap.old) for swap in self.swaps)
        return is_one_word and any(self.old.replace(old, new) == self.new for old, new in renames)


class _Reading(NamedTuple):
    """One way to read some swaps as a rule."""

    candidate: _Candidate
    rule: NameRule | TextRule
    trial: RuleTrial
    headers: Proposal | None
    """The rule that keeps the name in headers, if it takes one."""


def learn_names(comparison: TreeComparison, work: UpstreamWork, min_support: int | None = None) -> Iterator[Proposal]:
    """Module paths, then the best-supported rename. Each one pairs more files and lines, which can show the next."""
    min_support = min_support or _support_beyond_chance(comparison)
    yield from learn_module_paths(comparison, work, min_support)
    tried: set[tuple[str, str]] = set()
    while len(tried) < _MAX_TRIALS and (found := _next_rename(comparison, work, min_support, tried)):
        yield from _adopted(comparison, found)


def learn_longer_words(comparison: TreeComparison, min_support: int | None = None) -> Iterator[Proposal]:
    """Words such as `libtadpole`, in which the fork made a swap that is known from elsewhere.

    That is no chance, so one file is enough, and the lines that the fork lacks do not count against it.
    """
    rules = comparison.translator.rules.of(NameRule)
    known = {(squashed(old), squashed(new)) for rule in rules for old, new in spellings(rule).items()}
    min_support = min_support or MIN_SUPPORT
    longer = [each for each in _swapped(comparison) if len(each.places) >= min_support and each.follows(known)]
    for candidate in longer[:_MAX_TRIALS]:
        if not _is_translated(comparison, candidate.places[0].swap):
            found = _read(comparison, candidate, KeptUses(comparison))
            if found.trial.evidence.outweighs_kept(min_support):
                yield from _adopted(comparison, found)


def _adopted(comparison: TreeComparison, found: _Reading) -> Iterator[Proposal]:
    comparison.adopt(found.trial)
    if any(place.line is None for place in found.trial.evidence.agreeing):
        comparison.pair()
    yield propose(found.rule, _summary(found.rule), found.trial.evidence)
    if found.headers:
        yield found.headers


def _support_beyond_chance(comparison: TreeComparison) -> int:
    """The larger the project, the more often a few unrelated edits swap the same word: one more line a digit."""
    size = sum(len(twin.upstream) for twin in comparison.twins.values())
    return max(MIN_SUPPORT, len(str(size)) - 1)


def _next_rename(
    comparison: TreeComparison, work: UpstreamWork, min_support: int, tried: set[tuple[str, str]]
) -> _Reading | None:
    candidates = _candidates(comparison, min_support)
    kept = KeptUses(comparison)
    for leader in candidates:
        if (leader.old, leader.new) in tried or len(tried) >= _MAX_TRIALS or _is_mostly_kept(leader, kept):
            continue
        rivals = [rival for rival in candidates if rival.is_rival_of(leader)]
        tried.update((rival.old, rival.new) for rival in rivals)
        readings = (_read(comparison, rival, kept) for rival in rivals)
        convincing = [reading for reading in readings if reading.trial.evidence.is_convincing(min_support)]
        best = max(convincing, key=lambda reading: reading.trial.evidence.merit, default=None)
        if best is None or comparison.is_doubted(best.trial.evidence):
            continue
        evidence, places = best.trial.evidence, best.candidate.places
        old, new = _commonest(best.candidate)
        why = work.swap(old, new, evidence.agreeing)
        if why := why or why_no_rename(comparison, places, evidence, is_in_headers=best.headers is not None):
            comparison.reject(best.rule, f"{old} -> {new}", why, evidence)
        else:
            return best
    return None


def _read(comparison: TreeComparison, candidate: _Candidate, kept: KeptUses) -> _Reading:
    """A header that the name rules do not know for a licence needs a rule of its own."""
    rule = _rule(comparison, candidate, kept)
    trial = comparison.attempt([rule], candidate.trigger)
    headers = [place for place in trial.evidence.kept if kept.is_header(place.text)]
    if not headers:
        return _Reading(candidate, rule, trial, None)
    protection = ProtectRule(
        id=comparison.free_id(f"header-{slug(candidate.old)}"),
        reason="The fork keeps upstream's name in the header of its files.",
        pattern="|".join(sorted({header_pattern(place.text) for place in headers}, reverse=True)),
        examples=[Example(before=headers[0].text)],
    )
    proposal = propose(protection, f"kept in headers: {headers[0].text}", RuleEvidence(headers))
    return _Reading(candidate, rule, comparison.attempt([rule, protection], candidate.trigger), proposal)


def _candidates(comparison: TreeComparison, min_support: int) -> list[_Candidate]:
    return [
        candidate
        for candidate in _swapped(comparison)
        if len(candidate.places) >= min_support
        and len({place.path for place in candidate.places}) >= min(min_support, MIN_FILES)
        and not _is_translated(comparison, candidate.places[0].swap)
    ]


def _swapped(comparison: TreeComparison) -> list[_Candidate]:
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
                found.setdefault(key, _Candidate(*key)).places.append(SwapPlace(path, old_line, new_line, swap))
    return sorted(found.values(), key=lambda candidate: (-len(candidate.places), len(candidate.old), candidate.old))


def _is_translated(comparison: TreeComparison, swap: Swap) -> bool:
    """Whether the rules make this swap already, so that its line differs for another reason."""
    return comparison.translator.translate("example.py", swap.old.encode()).data == swap.new.encode()


def _is_mostly_kept(candidate: _Candidate, kept: KeptUses) -> bool:
    """A cheap test that spares most trials."""
    commonest = Counter(swap.old for swap in candidate.swaps).most_common(1)[0][0]
    return kept.has_more_than(commonest, len(candidate.places))


def _commonest(candidate: _Candidate) -> tuple[str, str]:
    """One in lower case if there is any, since the other spellings follow from that."""
    votes = Counter((swap.old, swap.new) for swap in candidate.swaps)
    return max(votes, key=lambda pair: (pair[0].islower(), votes[pair]))


def _rule(comparison: TreeComparison, candidate: _Candidate, kept: KeptUses) -> NameRule | TextRule:
    old, new = _commonest(candidate)
    rule_id = comparison.free_id(f"rename-{slug(old)}")
    reason = f"The fork writes {new} for {old}."
    if re.search("[./]", old + new):  # an address or a dotted path has one spelling, and must not move files
        pattern = rf"(?<![\w-]){re.escape(old)}(?![\w-])"
        return TextRule(id=rule_id, reason=reason, pattern=pattern, to=new, examples=[Example(before=old, after=new)])
    rule = NameRule(id=rule_id, reason=reason, source=old, to=new)
    _learn_casing(rule, candidate.swaps, kept)
    articles = Counter(swap.article for swap in candidate.swaps if swap.article)
    if articles:
        rule.article = "an" if articles["an"] > articles["a"] else "a"
    seen = sorted({swap.old for swap in candidate.swaps} | {old}, reverse=True)
    rule.examples = [Example(before=", ".join(seen), file="example.py")]
    rule.examples += [Example(before=spelling) for spelling in rule.prose]
    return rule


def _learn_casing(rule: NameRule, found: list[Swap], kept: KeptUses) -> None:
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
        if old != rule.source and old not in inside and old not in alone and kept.has_more_than(old, 0):
            rule.forms[old] = old


def _summary(rule: NameRule | TextRule) -> str:
    if isinstance(rule, TextRule):
        return f"{rule.examples[0].before} -> {rule.to}"
    in_prose = [f"{old} -> {new} in prose" for old, new in rule.prose.items()]
    return ", ".join([*(f"{old} -> {new}" for old, new in sorted(spellings(rule).items(), reverse=True)), *in_prose])

"""Learns what became of command-line flags: renamed, turned into a switch, or dropped."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from syncbot.learn.comparison import TreeComparison, UnexplainedLines
from syncbot.learn.proposal import MIN_SUPPORT, Proposal, RuleEvidence, propose, slug
from syncbot.learn.upstream_work import UpstreamWork
from syncbot.rules.kinds.flag import FlagRule
from syncbot.rules.kinds.flag.index import FlagIndex
from syncbot.rules.kinds.flag_family import FlagFamilyRule
from syncbot.rules.rule import Example
from syncbot.system.encoding import decode
from syncbot.text.shell.words import Lexer

_FLAG = re.compile(r"--(?<![\w-]--)[a-z][a-z0-9]*(?:[-_][a-z0-9]+)*(?![\w-])")
_BEFORE_A_VALUE = re.compile(r"""[ =]++(?!--|[`\\]|['"][\s'"])""")
_EXAMPLE_FILE = "example.sh"
_MIN_FAMILY = 3
"""How many flags must share a prefix for it to be a family."""
_MIN_ASSOCIATION = 0.5
_MIN_DROPS = 3


class _Use(NamedTuple):
    flag: str
    value: str
    is_list: bool
    is_quoted: bool
    """It stands alone in backticks, so that it shows nothing of its values."""


class _Replacement(NamedTuple):
    """In one place, the flags that only upstream has and those that only the fork has."""

    gone: list[_Use]
    come: list[_Use]


def flags_in(text: str) -> set[str]:
    return set(_FLAG.findall(text))


def learn_flags(comparison: TreeComparison, work: UpstreamWork, min_support: int | None = None) -> list[Proposal]:
    return _Learner(comparison, work, min_support or MIN_SUPPORT).proposals()


def _uses(lines: Iterable[str]) -> list[_Use]:
    return [_use(line, flag) for line in lines for flag in _FLAG.finditer(line)]


def _use(line: str, flag: re.Match[str]) -> _Use:
    """A changed line comes without its file, so it is read from the flag on. The quote around it may close there."""
    gap = _BEFORE_A_VALUE.match(line, flag.end())
    words = Lexer(line, gap.end(), len(line), is_loose=True).statements[0].words if gap else []
    value, following, *_ = *(line[word[0][0] : word[-1][1]] for word in words), "", ""
    is_list = re.match(r"[\d$]", following) is not None
    return _Use(flag[0], value.strip("\"',`\\"), is_list, line.startswith("`", flag.end()))


def _trigger(*flags: str) -> re.Pattern[str]:
    """Finds the flags, and the attributes and variables that are named after them."""
    return re.compile("|".join(re.sub("[-_]", "[-_]", flag[2:]) for flag in flags), re.IGNORECASE)


class _Learner:
    def __init__(self, comparison: TreeComparison, work: UpstreamWork, min_support: int) -> None:
        self._work = work
        self._comparison = comparison
        self._min_support = min_support
        rules = comparison.translator.rules
        self._index = FlagIndex(next(iter(rules.of(FlagFamilyRule)), None), rules.of(FlagRule))
        self._in_fork: dict[str, list[set[str]]] = defaultdict(list)
        """For each flag of upstream, the flags in the fork's version of each file that has it."""
        for path in comparison.twins:
            fork_flags = flags_in(comparison.fork.texts[comparison.pairs[path]])
            for flag in flags_in(comparison.upstream.texts[path]):
                self._in_fork[flag].append(fork_flags)
        unruled = sorted(self._in_fork.keys() - self._index.flags.keys())
        self._swapped = {flag: self._without_flag_rules(flag) for flag in unruled}
        """For each flag that has no rule, what a swap of names or of the prefix makes of it."""
        self._settled: dict[str, str | None] = {}

    def _without_flag_rules(self, flag: str) -> str:
        family = self._index.family
        if family and flag.startswith(family.source):
            return family.to + flag.removeprefix(family.source)
        return decode(self._comparison.translator.translate(_EXAMPLE_FILE, flag.encode()).data)

    def _survival(self, flag: str) -> float:
        """The share of its files in which the fork still has a flag, apart from a swap of names."""
        files = self._in_fork[flag]
        return sum(bool({flag, self._swapped[flag]} & flags) for flags in files) / len(files)

    def proposals(self) -> list[Proposal]:
        found = [*self._maps(as_switch=False), *self._maps(as_switch=True), *self._drops()]
        return [*self._family(), *found]

    def _replacements(self) -> list[_Replacement]:
        changes = (change for twin in self._comparison.twins.values() for change in twin.changes)
        return [found for change in changes if (found := self._replacement(change)).gone or found.come]

    def _replacement(self, change: UnexplainedLines) -> _Replacement:
        old, new = ([use for use in _uses(side) if not use.is_quoted] for side in (change.old, change.new))
        present = flags_in("\n".join(change.new))
        expected = {use.flag for use in _uses(change.translated)} | {self._swapped.get(use.flag) for use in old}
        open_flags = self._swapped.keys() - self._settled.keys()
        gone = [use for use in old if use.flag in open_flags and not {use.flag, self._swapped[use.flag]} & present]
        return _Replacement(gone, [use for use in new if use.flag not in expected])

    def _maps(self, as_switch: bool) -> Iterator[Proposal]:
        replacements = self._replacements()
        taken: set[str] = set()
        for old, new in self._associations(replacements, as_switch):
            if old in self._settled or new in taken:
                continue
            reason = f"The fork writes {new} for {old}{', with no value' if as_switch else ''}."
            rule = self._rule(old, replacements, reason)
            rule.to = new
            rule.switch = rule.review = as_switch
            if proposal := self._try(rule, old, f"{old} -> {new}{' (a switch)' if as_switch else ''}"):
                taken.add(new)
                self._settled[old] = new
                yield proposal

    def _associations(self, replacements: list[_Replacement], as_switch: bool) -> list[tuple[str, str]]:
        """The pairs in which one flag goes where the other comes, and seldom apart: the closest first."""
        together: Counter[tuple[str, str]] = Counter()
        gone: Counter[str] = Counter()
        come: Counter[str] = Counter()
        for replacement in replacements:
            may_hold_the_value = as_switch and any(use.value for use in replacement.come)
            if replacement.gone and replacement.come and not may_hold_the_value:
                gone.update({use.flag for use in replacement.gone})
                come.update({use.flag for use in replacement.come})
                together.update(_pairs(replacement, as_switch))
        scores = {
            (old, new): (2 * count / (gone[old] + come[new]), _shared_words(old, new))
            for (old, new), count in together.items()
            if count >= max(self._min_support, _MIN_ASSOCIATION * gone[old])
        }
        ranked = sorted(sorted(scores), key=scores.__getitem__, reverse=True)
        return [pair for pair in ranked if _is_unrivalled(pair, scores)]

    def _drops(self) -> Iterator[Proposal]:
        """The flags that the fork kept in no file, and mostly left with nothing in their place."""
        replacements = self._replacements()
        gone = Counter(use.flag for found in replacements for use in found.gone)
        vanished = Counter(use.flag for found in replacements if not found.come for use in found.gone)
        for flag, count in sorted(vanished.items(), key=lambda item: (-item[1], item[0])):
            if self._survival(flag) or count < max(self._min_support, _MIN_DROPS, _MIN_ASSOCIATION * gone[flag]):
                continue
            reason = f"The fork leaves {flag} out. Whether it has a counterpart is not known."
            rule = self._rule(flag, replacements, reason)
            rule.drop = rule.review = True
            if proposal := self._try(rule, flag, f"{flag} is dropped"):
                self._settled[flag] = None
                yield proposal

    def _rule(self, flag: str, replacements: list[_Replacement], reason: str) -> FlagRule:
        takes = _takes(flag, replacements)
        return FlagRule(
            id=self._comparison.free_id(f"flag-{slug(flag)}"),
            reason=reason,
            source=flag,
            takes=takes,
            examples=[Example(before=f"run {flag}" if takes == "none" else f"run {flag} 1", file=_EXAMPLE_FILE)],
        )

    def _try(self, rule: FlagRule, flag: str, summary: str) -> Proposal | None:
        trial = self._comparison.attempt([rule], _trigger(flag))
        evidence = trial.evidence
        if len(evidence.agreeing) < self._min_support or evidence.gain <= len(evidence.agreeing) / 2:
            return None
        places = evidence.agreeing
        if why := self._work.swap(flag, rule.to, places) if rule.to else self._work.removal(flag, places):
            self._comparison.reject(rule, summary, why, evidence)
            return None
        self._comparison.adopt(trial)
        return propose(rule, summary, evidence)

    def _family(self) -> Iterator[Proposal]:
        """Where a swapped prefix was often not enough, swap it only for the flags that the fork is known to have."""
        family = self._index.family or self._new_family()
        if family is None:
            return
        members = [flag for flag in self._swapped if flag.startswith(family.source) and flag not in self._settled]
        same = [flag for flag in members if self._survival(flag) >= _MIN_ASSOCIATION]
        added: list[FlagFamilyRule | FlagRule] = [] if self._index.family else [family]
        if same:
            added.append(self._same_rule(family, same))
        if not added:
            return
        trial = self._comparison.attempt(added, _trigger(family.source, *members))
        if self._index.family and trial.evidence.gain < self._min_support:
            return
        self._comparison.adopt(trial)
        if not self._index.family:
            summary = f"{family.source}* -> {family.to}*, with review of a flag that has no rule"
            yield propose(family, summary, self._lines_with(f for f in self._settled if f.startswith(family.source)))
        if same:
            yield propose(
                added[-1],
                f"{len(same)} of the {family.source}* flags change their prefix alone",
                self._lines_with(same),
            )

    def _new_family(self) -> FlagFamilyRule | None:
        members = defaultdict(list)
        for flag, swapped in self._swapped.items():
            old, new = _prefix(flag), _prefix(self._settled.get(flag) or swapped)
            if old and new and old != new:
                members[old, new].append(flag)
        mapped = {key: flags for key, flags in members.items() if any(map(self._settled.get, flags))}
        if not mapped:
            return None
        (old, new), flags = max(mapped.items(), key=lambda item: len(item[1]))
        if len(flags) < _MIN_FAMILY or any(self._swapped[flag] == flag for flag in flags):
            return None
        return FlagFamilyRule(
            id=self._comparison.free_id(f"flags-{slug(old)}"),
            reason=f"Many {old} flags have another name in the fork, so a swapped prefix could invent one.",
            source=old,
            to=new,
            examples=[Example(before=f"run {old}unheard-of 1", file=_EXAMPLE_FILE)],
        )

    def _same_rule(self, family: FlagFamilyRule, flags: list[str]) -> FlagRule:
        return FlagRule(
            id=self._comparison.free_id(f"flags-{slug(family.source)}-same"),
            reason=f"The fork has these flags under {family.to} with the rest of the name unchanged.",
            source=[flag.removeprefix(family.source) for flag in flags],
            places=["prefixed"],
            examples=[Example(before=f"run {flags[0]} 1", file=_EXAMPLE_FILE)],
        )

    def _lines_with(self, flags: Iterable[str]) -> RuleEvidence:
        wanted = set(flags)
        return self._comparison.survey(lambda line: "--" in line and bool(flags_in(line) & wanted))


def _pairs(replacement: _Replacement, as_switch: bool) -> set[tuple[str, str]]:
    """A renamed flag keeps its value, and one that became a switch loses it."""
    return {
        (old.flag, new.flag)
        for old in replacement.gone
        for new in replacement.come
        if (old.value and not new.value if as_switch else old.value == new.value)
    }


def _shared_words(old: str, new: str) -> int:
    return len(set(old[2:].split("-")) & set(new[2:].split("-")))


def _is_unrivalled(pair: tuple[str, str], scores: dict[tuple[str, str], tuple[float, int]]) -> bool:
    """Whether no other pair with one of its flags is just as likely: a guess between them would be chance."""
    return not any(other != pair and set(other) & set(pair) and scores[other] == scores[pair] for other in scores)


def _takes(flag: str, replacements: list[_Replacement]) -> Literal["none", "one", "many"]:
    uses = [use for found in replacements for use in found.gone if use.flag == flag]
    if 2 * sum(not use.value for use in uses) > len(uses):
        return "none"
    return "many" if any(use.is_list for use in uses) else "one"


def _prefix(flag: str) -> str | None:
    match = re.match(r"--[a-z0-9]+-", flag)
    return match[0] if match else None

"""What `rules learn` returns: rules, each with the evidence for and against it."""

import re
from collections.abc import Iterable
from typing import Literal

import msgspec

from syncbot.rules.rule_file import AnyRule

MIN_SUPPORT = 2
MIN_FILES = 2
_AGREEING_PER_KEPT = 3
_OTHERWISE_PER_AGREEING = 2
SAMPLES = 3
"""How many places of each sort a proposal shows."""


class Occurrence(msgspec.Struct, frozen=True):
    """A line of upstream, or a whole file, and what the fork has there."""

    path: str
    line: int | None = None
    text: str = ""
    fork: str | None = None
    note: str = ""


class RuleEvidence(msgspec.Struct):
    """The places that a rule would change."""

    agreeing: list[Occurrence] = []
    """The fork has what the rule writes."""
    kept: list[Occurrence] = []
    """The fork has what was there without the rule."""
    otherwise: list[Occurrence] = []
    """The fork has neither."""

    @property
    def files(self) -> int:
        return len({place.path for place in self.agreeing})

    @property
    def gain(self) -> int:
        return len(self.agreeing) - len(self.kept)

    @property
    def merit(self) -> float:
        """Of two renames that explain about the same lines, this favours the one that touches fewer others."""
        return len(self.agreeing) - _AGREEING_PER_KEPT * len(self.kept) - len(self.otherwise) / _OTHERWISE_PER_AGREEING

    def outweighs_kept(self, min_support: int) -> bool:
        return len(self.agreeing) >= max(min_support, _AGREEING_PER_KEPT * len(self.kept))

    def is_convincing(self, min_support: int) -> bool:
        """Whether it is enough for a rename."""
        return (
            self.outweighs_kept(min_support)
            and len(self.agreeing) * _OTHERWISE_PER_AGREEING >= len(self.otherwise)
            and self.files >= min(min_support, MIN_FILES)
        )


class Rejection(msgspec.Struct):
    rule: str
    summary: str
    problem: str
    examples: list[Occurrence] = []
    """Some of the places that suggested it."""


class Proposal(msgspec.Struct, kw_only=True):
    rule: AnyRule
    summary: str
    unit: Literal["line", "file"] = "line"
    support: int
    """The lines or files that it explains."""
    files: int
    against: int
    """The places where the fork shows the opposite."""
    unclear: int
    """The places that it changes, and where the fork has something else altogether."""
    supporting_examples: list[Occurrence]
    counter_examples: list[Occurrence]


def propose(rule: AnyRule, summary: str, evidence: RuleEvidence, unit: Literal["line", "file"] = "line") -> Proposal:
    """A rule that was read from the fork is no reason to rewrite the places where the fork does otherwise."""
    rule.already_applied = rule.stage is not None
    return Proposal(
        rule=rule,
        summary=summary,
        unit=unit,
        support=len(evidence.agreeing),
        files=evidence.files,
        against=len(evidence.kept),
        unclear=len(evidence.otherwise),
        supporting_examples=sample(evidence.agreeing),
        counter_examples=[*sample(evidence.kept), *sample(evidence.otherwise)][:SAMPLES],
    )


def sample(places: Iterable[Occurrence]) -> list[Occurrence]:
    """A few places, from different files."""
    first_in_file: dict[str, Occurrence] = {}
    for place in places:
        first_in_file.setdefault(place.path, place)
    return list(first_in_file.values())[:SAMPLES]


def slug(text: str) -> str:
    """Text as a part of a rule's id."""
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-") or "top"

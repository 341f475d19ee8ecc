"""Keeps upstream out of the parts of a file that are the fork's own: owned sections, release stamps, changelog heads.

Both mirrors get the fork's text there. Git then sees no change in those parts, and merges upstream's other changes.
A part that cannot be told for certain in both mirrors is left as it is, and so is merged like any other text.
"""

from dataclasses import dataclass, field

from syncbot.ledgers.history import DroppedChanges
from syncbot.merge.accounting.listing import dropped_edits
from syncbot.rules.kinds.own import OwnRule, Section, count_sections, find_section
from syncbot.rules.kinds.release import ReleaseRule, release_rules
from syncbot.rules.kinds.release.stamps import forks_values
from syncbot.rules.ruleset import RuleSet
from syncbot.text.spans import Span

OwnTextRule = OwnRule | ReleaseRule


def own_text_rules(rules: RuleSet, *paths: str) -> list[OwnTextRule]:
    owning = (rule for rule in rules.of(OwnRule) if rule.sections and rule.covers(*paths))
    return [*owning, *release_rules(rules.of(ReleaseRule), *paths)]


@dataclass
class OwnText:
    """One file in the fork and in the two mirrors, which `keep` changes."""

    path: str
    ours: str
    old: str
    new: str
    held_by: list[OwnTextRule] = field(default_factory=list)
    """The rules that kept a change out."""
    unclear: list[OwnTextRule] = field(default_factory=list)
    """The rules whose parts could not be told apart."""
    dropped: list[DroppedChanges] = field(default_factory=list)
    """The release bookkeeping that was kept out."""

    def keep(self, rule: OwnTextRule) -> None:
        if isinstance(rule, OwnRule):
            for section in rule.sections:
                self._keep_section(rule, section)
            return
        kept_out = self._keep_changelog_head(rule) if rule.changelog else []
        kept_out += self._keep_stamps(rule)
        for dropped in dropped_edits(self.path, kept_out, by=f"rule {rule.id}", reason=rule.reason):
            self.dropped.append(dropped)
            self.held_by.append(rule)

    def _keep_section(self, rule: OwnRule, section: Section) -> None:
        own, was, now = (find_section(text, section) for text in (self.ours, self.old, self.new))
        if was is None or now is None or count_sections(self.old, section) != count_sections(self.new, section):
            if was or now or not own:  # else only the fork has it
                self.unclear.append(rule)
        elif self._keep_span(own, was, now):
            self.held_by.append(rule)

    def _keep_span(self, own: Span | None, was: Span, now: Span) -> list[tuple[str, str]]:
        """Returns upstream's text there before and after, if that changed."""
        before, after = self.old[slice(*was)], self.new[slice(*now)]
        kept = self.ours[slice(*own)] if own else before
        self.old = self.old[: was[0]] + kept + self.old[was[1] :]
        self.new = self.new[: now[0]] + kept + self.new[now[1] :]
        return [(before, after)] if before != after else []

    def _keep_changelog_head(self, rule: ReleaseRule) -> list[tuple[str, str]]:
        logs = [rule.find_changelog(self.path, text) for text in (self.ours, self.old, self.new)]
        shared = logs[1].first_shared_with(logs[0])
        own, was, now = (log.head(shared) for log in logs)
        if was and now and not self._moves_into_head(was, now):
            return self._keep_span(own, was, now)
        if was or now:
            self.unclear.append(rule)
        return []

    def _moves_into_head(self, was: Span, now: Span) -> bool:
        """Whether upstream moved lines from around the head into it. Half of such a move would only delete them."""

        def inside_and_outside(text: str, span: Span) -> tuple[set[str], set[str]]:
            parts = text[slice(*span)], text[: span[0]] + text[span[1] :]
            inside, outside = ({line.strip() for line in part.split("\n") if line.strip()} for part in parts)
            return inside, outside

        (_, around_before), (inside, around) = inside_and_outside(self.old, was), inside_and_outside(self.new, now)
        return not inside.isdisjoint(around_before - around)

    def _keep_stamps(self, rule: ReleaseRule) -> list[tuple[str, str]]:
        fork, old, new = (rule.find_stamps(self.path, text) for text in (self.ours, self.old, self.new))
        paired, own = old.paired_with(new), forks_values(old, fork)
        # A new suffix may belong to the release, as `-nightly` does, or be a real change, as `-cuda13` is.
        pairs = {was: now for was, now in paired.items() if was.suffix == now.suffix}
        if old.is_unclear_beside(new) or pairs != paired:
            self.unclear.append(rule)
        kept = {was: own.get(was, was.text) for was in pairs}
        self.old = old.replaced(kept)
        self.new = new.replaced({now: kept[was] for was, now in pairs.items()})
        return [(new.replaced({now: was.text for was, now in pairs.items()}), new.text)]

"""Judges one commit's change to one file."""

from collections import Counter
from collections.abc import Collection, Sequence

from syncbot.audit.prs.changes import FileChange, by_file
from syncbot.audit.prs.report import LACKING, FileEvidence
from syncbot.audit.prs.tally import Comparison, Tally
from syncbot.audit.prs.versions import FilePart, Versions, is_carried, is_held_by_a_rule
from syncbot.fork.state import ForkState
from syncbot.ledgers.dispositions import Disposition
from syncbot.ledgers.divergences import Divergences
from syncbot.ledgers.gaps import Gaps
from syncbot.rules.rule import Rule
from syncbot.text.source import SourceFile
from syncbot.text.wording import excerpt, printable
from syncbot.translate.mirror import MirrorFile

_LINES_SHOWN = 8
_SHARE_BY_CHANCE = 0.2
"""A file that lacks a change still has a few of its lines, which it uses for something else."""


def judge_changes(
    state: ForkState, changes: Sequence[FileChange], waiting: Collection[str], disregarded: Collection[str]
) -> dict[FileChange, FileEvidence]:
    """File by file, so that only one file's versions are in memory as text. `Comparison` explains the commits."""
    threads = by_file(changes)
    versions = Versions(state, (thread[0] for thread in threads))
    judge = _Judge(state, versions, waiting, disregarded)
    evidence: dict[FileChange, FileEvidence] = {}
    for thread in threads:
        evidence |= {change: judge.evidence(change) for change in thread}
        versions.forget()
    return evidence


class _Judge:
    def __init__(
        self, state: ForkState, versions: Versions, waiting: Collection[str], disregarded: Collection[str]
    ) -> None:
        self._state = state
        self._versions = versions
        self._waiting = waiting
        self._disregarded = disregarded
        self._gaps = state.ledgers.read(Gaps)
        self._divergences = {each.path: each for each in state.ledgers.read(Divergences).divergences}

    def evidence(self, change: FileChange) -> FileEvidence:
        latest, is_merged = change.last.file, change.commit.id not in self._waiting
        mirrored = self._state.mirror.files.get(latest.path)
        file = mirrored if mirrored and mirrored.treatment == "unsafe" else latest
        if not is_carried(file):
            return self._held_back(change, file, is_merged)
        ours = self._versions.counterpart(change)
        tally = self._tally(change, ours, "carried")
        evidence = _verdict(change, ours.path if ours else file.path, tally, is_merged)
        if evidence.disposition in LACKING:
            is_explained = self._explain(evidence, change, ours, is_merged)
            evidence.is_first_missing_the_detail = bool(tally.file_faults) and not is_explained
        elif evidence.disposition != "superseded":
            self._note_rules(evidence, change, is_empty=tally == Tally())
        return self._with_owned_sections(evidence, change, ours, is_merged)

    def _tally(self, change: FileChange, ours: SourceFile | None, part: FilePart) -> Tally:
        return Comparison(self._versions, change, ours, part, self._waiting, self._disregarded).tally()

    def _held_back(self, change: FileChange, file: MirrorFile, is_merged: bool) -> FileEvidence:
        rule = self._state.fork.rules.get(file.rule or "")
        evidence = FileEvidence(
            path=file.path,
            upstream_path=change.file.upstream_path,
            disposition="excluded" if file.treatment in ("excluded", "dropped") else "held",
            detail=rule.reason if rule else "Its path or link leads outside the work tree.",
            rule=file.rule,
        )
        if is_held_by_a_rule(file):
            ours = self._versions.counterpart(change)
            tally = self._tally(change, ours, "whole")
            by_hand = _verdict(change, ours.path if ours else file.path, tally, is_merged)
            if not tally.missing and (tally.found or (tally.removed and file.treatment == "owned")):
                return by_hand
            if tally.missing and (ours or _brings_something(change, tally)):
                evidence.kept_out_by, evidence.missing, evidence.found = file.rule, by_hand.missing, by_hand.found
            else:
                evidence.is_moot = True
        if self._wait_on_gap(evidence, rule):
            evidence.kept_out_by = None
        return evidence

    def _with_owned_sections(
        self, evidence: FileEvidence, change: FileChange, ours: SourceFile | None, is_merged: bool
    ) -> FileEvidence:
        """What the fork lacks of the carried lines comes first, and then what it lacks of those that it owns."""
        owner = self._section_owner(change)
        if owner is None or change.new is None:
            return evidence
        tally = self._tally(change, ours, "owned")
        by_hand = _verdict(change, evidence.path, tally, is_merged)
        has_nothing_else = evidence.is_moot or (
            evidence.disposition == "ported" and not evidence.found + evidence.removed
        )
        if not tally.missing:
            return by_hand if has_nothing_else and tally != Tally() else evidence
        evidence.kept_out_by, evidence.missing = owner.id, evidence.missing + by_hand.missing
        if evidence.is_moot or evidence.disposition in ("ported", "superseded"):
            evidence.disposition, evidence.detail, evidence.rule = "held", owner.reason, owner.id
            evidence.found, evidence.is_moot = evidence.found + by_hand.found, False
        return evidence

    def _wait_on_gap(self, evidence: FileEvidence, rule: Rule | None = None) -> bool:
        gap = self._gaps.blocking(evidence.path, evidence.upstream_path) or (rule and self._gaps.get(rule.gap or ""))
        if not gap or not gap.is_blocking:
            return False
        evidence.disposition, evidence.gap, evidence.detail = "waiting-on-gap", gap.id, f"{gap.id}: {gap.capability}"
        return True

    def _explain(self, evidence: FileEvidence, change: FileChange, ours: SourceFile | None, is_merged: bool) -> bool:
        """Add what the ledgers and rules say of a change that the fork lacks. False if they say nothing."""
        divergence = self._divergences.get(evidence.path)
        if self._versions.is_in_conflict(change, ours):
            evidence.detail, evidence.in_conflict = f"{evidence.detail}; the file is in conflict", is_merged
        elif self._wait_on_gap(evidence):
            return True
        elif is_merged and divergence and not self._state.changed_sides(divergence):
            evidence.disposition = "held"
            evidence.detail = f"{divergence.signed_off_by} accepted the divergence: {divergence.reason}"
        elif self._versions.lineage.is_rewritten(change.last.file.path):
            evidence.detail += "; the fork rewrote this file, so it may have the change in other words"
        else:
            return False
        return True

    def _note_rules(self, evidence: FileEvidence, change: FileChange, is_empty: bool) -> None:
        """What the rules kept out of a change. If that was all of it, they decide its disposition."""
        rule = self._dropping_rule(change)
        if rule:
            evidence.rule = rule.id
        if not is_empty:
            if rule:
                evidence.gap = rule.gap
                evidence.detail += f"; the rule {rule.id} dropped a part"
        elif rule:
            evidence.disposition, evidence.detail = "excluded", rule.reason
            self._wait_on_gap(evidence, rule)
        elif keeper := next(iter(self._versions.lineage.release_rules(change.file.path)), None):
            evidence.disposition, evidence.detail, evidence.rule = "held", keeper.reason, keeper.id
            evidence.is_moot = True

    def _dropping_rule(self, change: FileChange) -> Rule | None:
        def dropped(file: MirrorFile | None) -> Counter[tuple[str, str]]:
            translation = self._versions.translations.get(file) if file else None
            firings = translation.firings if translation else ()
            return Counter((firing.rule, firing.before) for firing in firings if firing.action == "dropped")

        rules = (self._state.fork.rules.get(rule_id) for rule_id, _ in dropped(change.new) - dropped(change.old))
        return max(filter(None, rules), key=lambda rule: rule.gap is not None, default=None)

    def _section_owner(self, change: FileChange) -> Rule | None:
        """Of several rules, the first whose sections changed."""

        def sections(file: MirrorFile | None) -> list[tuple[str, list[str]]]:
            source = self._versions.source(file)
            if source is None:
                return []
            owned = self._versions.sections(source)
            return [(rule.id, source.lines[lines.start - 1 : lines.stop - 1]) for rule, lines in owned]

        if not self._versions.lineage.section_rules(change.file.path, change.file.upstream_path):
            return None
        old, new = sections(change.old), sections(change.new)
        changed = (each for each in new + old if (each in old) != (each in new))
        return next((self._state.fork.rules.get(rule_id) for rule_id, _ in changed), None)


def _brings_something(change: FileChange, tally: Tally) -> bool:
    """To a fork without the file, it is nothing that lines go or move, or that the file gets another name."""
    has_new_lines = any(trace.sign == "+" for trace in tally.missing_lines)
    return has_new_lines or change.old is None or len(tally.file_faults) > 1


def _verdict(change: FileChange, path: str, tally: Tally, is_merged: bool) -> FileEvidence:
    disposition, detail = _disposition(tally, is_merged)
    lines = [f"{trace.sign} {trace.line}" for trace in tally.missing_lines]
    return FileEvidence(
        path=path,
        upstream_path=change.file.upstream_path,
        disposition=disposition,
        detail=detail,
        found=tally.found if disposition != "omitted" else 0,
        removed=tally.removed,
        missing=[printable(excerpt(line)) for line in (tally.file_faults + lines)[:_LINES_SHOWN]],
        superseded_by=list(dict.fromkeys(tally.superseded_by)),
    )


def _disposition(tally: Tally, is_merged: bool) -> tuple[Disposition, str]:
    done = tally.found + tally.removed + tally.undone
    if tally.missing:
        is_some = tally.found > _SHARE_BY_CHANCE * (tally.found + tally.missing)
        is_some = is_some or (is_merged and tally.removed > tally.missing)
        if tally.file_faults:
            detail = tally.file_faults[0]
        else:
            detail = f"the fork lacks {tally.missing} of {done + tally.missing} changed lines"
        return "partly-ported" if is_some else "omitted", detail
    later = ", ".join(dict.fromkeys(tally.superseded_by))
    if later and not tally.found:
        return "superseded", f"replaced by {later}"
    if not done:
        return "ported", "it leaves the translated text as it was"
    if done == tally.undone:
        return "ported", "it only undoes an earlier change, which the fork does not have"
    if not tally.found:
        return "ported", "the fork does not have what it removes"
    return "ported", f"the fork has all that {later} left of it" if later else "the fork has all of it"

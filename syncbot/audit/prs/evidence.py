"""Judges one commit's change to one file."""

from collections import Counter
from dataclasses import dataclass, field

from syncbot.audit.prs.changes import FileChange
from syncbot.audit.prs.report import LACKING, FileEvidence
from syncbot.audit.prs.traces import Trace, traces
from syncbot.audit.prs.versions import Versions
from syncbot.fork.state import ForkState
from syncbot.git.runner import EXECUTABLE, SUBMODULE
from syncbot.ledgers.dispositions import Disposition
from syncbot.ledgers.divergences import Divergences
from syncbot.ledgers.gaps import Gaps
from syncbot.rules.rule import Rule
from syncbot.system.encoding import encode
from syncbot.text.source import SourceFile
from syncbot.text.wording import excerpt, printable
from syncbot.translate.mirror import MirrorFile

_LINES_SHOWN = 8
_SHARE_BY_CHANCE = 0.2
"""A file that lacks a change still has a few of its lines, which it uses for something else."""


@dataclass
class _Tally:
    """The parts of a change that survive upstream, by what the fork has of them."""

    found: int = 0
    removed: int = 0
    """That the fork lacks a line proves little: it may never have had it."""
    undone: int = 0
    """What only brings the file back to how it was when the range began. Having that proves nothing."""
    file_faults: list[str] = field(default_factory=list)
    """What is wrong with the file as a whole: that it is there or not, its name, its mode, its content."""
    missing_lines: list[Trace] = field(default_factory=list)
    superseded_by: list[str] = field(default_factory=list)

    @property
    def missing(self) -> int:
        return len(self.file_faults) + len(self.missing_lines)

    def note(self, is_there: bool, otherwise: str) -> None:
        if is_there:
            self.found += 1
        else:
            self.file_faults.append(otherwise)


class Judge:
    def __init__(self, state: ForkState, versions: Versions) -> None:
        self._state = state
        self._versions = versions
        self._gaps = state.ledgers.read(Gaps)
        self._divergences = {each.path: each for each in state.ledgers.read(Divergences).divergences}

    def evidence(self, change: FileChange, is_merged: bool) -> FileEvidence:
        latest = change.last.file
        mirrored = self._state.mirror.files.get(latest.path)
        file = mirrored if mirrored and mirrored.treatment == "unsafe" else latest
        if file.treatment not in ("carried", "theirs"):
            return self._held_back(change, file)
        ours = self._versions.counterpart(change)
        tally = self._tally(change, ours)
        evidence = _verdict(change, ours.path if ours else file.path, tally, is_merged)
        if evidence.disposition in LACKING:
            is_explained = self._explain(evidence, change, ours, is_merged)
            evidence.is_first_missing_the_detail = bool(tally.file_faults) and not is_explained
        elif evidence.disposition != "superseded":
            self._note_rules(evidence, change, is_empty=tally == _Tally())
        return evidence

    def _held_back(self, change: FileChange, file: MirrorFile) -> FileEvidence:
        rule = self._state.fork.rules.get(file.rule or "")
        evidence = FileEvidence(
            path=file.path,
            upstream_path=change.file.upstream_path,
            disposition="excluded" if file.treatment in ("excluded", "dropped") else "held",
            detail=rule.reason if rule else "Its path or link leads outside the work tree.",
            rule=file.rule,
        )
        self._wait_on_gap(evidence, rule)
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
        if ours and ours.conflict_line:
            evidence.detail += "; the file is in conflict"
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
        elif owner := self._section_owner(change):
            evidence.disposition, evidence.detail, evidence.rule = "held", owner.reason, owner.id

    def _dropping_rule(self, change: FileChange) -> Rule | None:
        def dropped(file: MirrorFile | None) -> Counter[tuple[str, str]]:
            translation = self._versions.translations.get(file) if file else None
            firings = translation.firings if translation else ()
            return Counter((firing.rule, firing.before) for firing in firings if firing.action == "dropped")

        rules = (self._state.fork.rules.get(rule_id) for rule_id, _ in dropped(change.new) - dropped(change.old))
        return max(filter(None, rules), key=lambda rule: rule.gap is not None, default=None)

    def _section_owner(self, change: FileChange) -> Rule | None:
        source = self._versions.source(change.new)
        if source is None:
            return None
        lineage = self._versions.lineage
        return next(
            iter([*(rule for rule, _ in lineage.owned_sections(source)), *lineage.release_rules(source.path)]), None
        )

    def _tally(self, change: FileChange, ours: SourceFile | None) -> _Tally:
        tally = _Tally()
        if (change.new is None) != (change.last.new is None):
            undoing = next(each for each in change.later if (each.new is None) != (change.new is None))
            tally.superseded_by.append(undoing.commit.label)
        elif change.new is None and ours is None:
            tally.removed, tally.undone = (1, 0) if change.thread[0].old else (0, 1)
        elif change.new is None:
            tally.file_faults.append("the fork still has the file, which upstream deleted")
        else:
            self._tally_name_and_mode(tally, change, ours)
            if all(map(self._versions.is_text, (change.old, change.new, change.last.new))):
                self._tally_lines(tally, change, ours)
            elif change.old is None or change.old.source.oid != change.new.source.oid:
                self._tally_content(tally, change, ours)
            if ours is None and (tally.missing or change.old is None or change.is_rename):
                tally.file_faults.insert(0, "the fork lacks the file")
        return tally

    def _tally_name_and_mode(self, tally: _Tally, change: FileChange, ours: SourceFile | None) -> None:
        if ours is None:
            return
        if change.old is None and not self._versions.upstream(change.new).lines:
            tally.found += self._versions.is_text(change.new)
        if change.old and change.is_rename:
            later_names = {each.file.path for each in (change, *change.later)}
            is_renamed = ours.path in later_names or ours.path not in change.names
            tally.note(is_renamed, f"the file was not renamed to {change.file.path}")
        mode = change.file.source.mode
        if change.old and change.old.source.mode != mode == change.last.file.source.mode:
            tally.note(ours.is_executable == (mode == EXECUTABLE), f"the file's mode is not {mode}")

    def _tally_lines(self, tally: _Tally, change: FileChange, ours: SourceFile | None) -> None:
        text = self._versions.upstream
        found = traces(text(change.old), text(change.new))
        # The fork may word a comment differently and still have the code.
        for trace in [each for each in found if not each.is_comment] or found:
            if not trace.shows_in(text(change.last.new)):
                tally.superseded_by.append(self._undoing(change, trace))
            elif ours is None or not trace.shows_in(self._versions.fork(ours)):
                tally.missing_lines.append(trace)
            elif trace.shows_in(text(change.thread[0].old)):
                tally.undone += 1
            elif trace.is_added:
                tally.found += 1
            else:
                tally.removed += 1

    def _undoing(self, change: FileChange, trace: Trace) -> str:
        undoing = (each for each in change.later if not trace.shows_in(self._versions.upstream(each.new)))
        return next(undoing).commit.label

    def _tally_content(self, tally: _Tally, change: FileChange, ours: SourceFile | None) -> None:
        """For a binary file, a link, a submodule, or a blob that upstream's clone lacks."""
        if change.last.file.source.oid != change.file.source.oid:
            tally.superseded_by.append(change.later[0].commit.label)
        elif ours is not None:
            source, entry = self._versions.source(change.new), change.file.source
            if entry.mode == SUBMODULE:
                tally.note(ours.data.endswith(encode(entry.oid)), f"the submodule is not at {entry.oid[:9]}")
            elif source:
                tally.note(ours.data == source.data, "the content differs")
            else:
                is_same = self._state.fork.git.blob_id(ours.data) == entry.oid
                tally.note(is_same, "the content differs, and upstream's clone lacks it, so it cannot be compared")
        elif change.old is not None:
            tally.file_faults.append("the new content")


def _verdict(change: FileChange, path: str, tally: _Tally, is_merged: bool) -> FileEvidence:
    disposition, detail = _disposition(tally, is_merged)
    lines = [f"{'+' if trace.is_added else '-'} {trace.line}" for trace in tally.missing_lines]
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


def _disposition(tally: _Tally, is_merged: bool) -> tuple[Disposition, str]:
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

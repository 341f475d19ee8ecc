"""Compares findings with the ledger of what was accepted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import msgspec

from syncbot.audit.causes import with_cause
from syncbot.audit.checks import PARITY_FINDINGS
from syncbot.audit.context import Context
from syncbot.audit.occurrences import has_own_line, neighbours, occurrences
from syncbot.formats.finding import Finding
from syncbot.ledgers.divergences import AcceptedFinding, Divergences, content_digest
from syncbot.ledgers.gaps import Gaps
from syncbot.text.source import SourceTree
from syncbot.text.wording import printable


class Fingerprint(NamedTuple):
    """What makes a finding the same one in another run. Line numbers are no part of it."""

    check: str
    path: str
    subject: str
    fork: str
    mirror: str

    @classmethod
    def of(cls, finding: Finding, fork: SourceTree) -> "Fingerprint":
        file, line = fork.get(finding.path), None
        if file and finding.line and finding.line <= len(file.lines) and has_own_line(finding):
            line = file.lines[finding.line - 1].strip()
        path, subject = printable(finding.path), printable(finding.subject)
        return cls(finding.check, path, subject, content_digest(line), content_digest(finding.upstream_text))

    @classmethod
    def of_entry(cls, entry: AcceptedFinding) -> "Fingerprint":
        return cls(entry.check, entry.path, entry.subject, entry.fork, entry.mirror)


def content(tree: SourceTree, path: str) -> bytes | None:
    return tree[path].data if path in tree else None


class Allowance:
    """An entry of the ledger, and the findings that it has been used for."""

    def __init__(self, entry: AcceptedFinding, gaps: Gaps) -> None:
        self.entry = entry
        self.lapse = gaps.ending(entry.gap) if entry.gap else None
        """What became of the gap that it was made under, if that has ended. Its findings are then open again."""
        self.findings: list[Finding] = []
        self._left = None if entry.occurrences is None else Counter(entry.occurrences.split())

    @property
    def has_room(self) -> bool:
        return len(self.findings) < self.entry.count

    def take(self, finding: Finding, places: dict[int, str]) -> bool:
        has_worsened = finding.severity == "error" and self.entry.severity != "error"
        if not self.has_room or has_worsened or self.uncovered(places):
            return False
        self.findings.append(finding)
        if self._left is not None:
            self._left.subtract(places.values())
        return True

    def uncovered(self, places: dict[int, str]) -> list[int]:
        if self._left is None:
            return []
        left, lines = self._left.copy(), []
        for line, place in places.items():
            left[place] -= 1
            if left[place] < 0:
                lines.append(line)
        return lines


def _share_out(allowances: Sequence[Allowance], equals: Sequence[Finding], context: Context) -> None:
    """Each finding goes to the entry that knows most of its neighbours.

    In an entry for several, it must have a known one. Or a new finding would take the share of one that was mended.
    """
    waiting = {finding: occurrences(finding, context) for finding in equals}
    pairs = []
    for finding, allowance in product(equals, allowances):
        entry = allowance.entry
        known = sum(each in entry.neighbours for each in neighbours(finding, context.fork))
        if known or entry.count == 1 or not entry.neighbours:
            # A note must not use up an entry.
            pairs.append(((finding.severity == "note", -known, bool(allowance.lapse)), allowance, finding))
    for _, allowance, finding in sorted(pairs, key=lambda each: each[0]):
        if finding in waiting and allowance.take(finding, waiting[finding]):
            del waiting[finding]


class Acceptance:
    def __init__(self, context: Context, ledger: Divergences) -> None:
        self._context = context
        self._ledger = ledger
        self._changed_sides = {
            entry.path: entry.changed_sides(content(context.fork, entry.path), content(context.mirror, entry.path))
            for entry in ledger.divergences
        }
        self.divergences = {each.path: each.reason for each in ledger.divergences if not self._changed_sides[each.path]}
        """The reason of each accepted divergence that still holds."""

    def sift(self, findings: Sequence[Finding]) -> tuple[list[Finding], list[Finding]]:
        """The findings that are open, with those about the ledger itself, and the ones that are accepted."""
        allowances = self.allowances(findings)
        taken = {finding for each in allowances if not each.lapse for finding in each.findings}
        back = {finding: each for each in allowances if each.lapse for finding in each.findings}
        spare = [each for each in allowances if each.has_room]
        outdated = {Fingerprint.of_entry(each.entry): each for each in spare if not each.findings}
        still_open, accepted = [], []
        for finding in findings:
            if finding in taken or self._diverges_on_purpose(finding):
                accepted.append(finding)
            elif lapsed := back.get(finding):
                message = f"{finding.message}; it was accepted under {lapsed.entry.gap}, which {lapsed.lapse}"
                still_open.append(msgspec.structs.replace(finding, message=message))
            else:
                still_open.append(self._with_new_line(finding, outdated) if outdated else finding)
        about_ledger = (each for each in (*self._changed(), *self._unused(spare)) if self._context.covers(each.path))
        return still_open + [with_cause(self._context, each) for each in about_ledger], accepted

    def allowances(self, findings: Sequence[Finding]) -> list[Allowance]:
        """One for each entry, in the ledger's order. Of equal findings, an entry takes those that it was made for."""
        fork = self._context.fork
        allowances = [Allowance(entry, self._context.gaps) for entry in self._ledger.findings]
        rivals: dict[Fingerprint, tuple[list[Allowance], list[Finding]]] = defaultdict(lambda: ([], []))
        for allowance in allowances:
            rivals[Fingerprint.of_entry(allowance.entry)][0].append(allowance)
        for finding in findings if allowances else ():
            rivals[Fingerprint.of(finding, fork)][1].append(finding)
        for entries, equals in rivals.values():
            if entries:
                _share_out(entries, equals, self._context)
        return allowances

    def _diverges_on_purpose(self, finding: Finding) -> bool:
        if finding.check not in PARITY_FINDINGS or finding.path not in self.divergences:
            return False
        entries = (each for each in self._ledger.divergences if each.path == finding.path)
        return finding.check != "lost-executable-bit" or not any(each.same_mode for each in entries)

    def _with_new_line(self, finding: Finding, outdated: dict[Fingerprint, Allowance]) -> Finding:
        """Says why a finding is back although its own line is as it was."""
        allowance = outdated.get(Fingerprint.of(finding, self._context.fork))
        lines = allowance.uncovered(occurrences(finding, self._context)) if allowance else []
        if not any(lines) or finding.line in lines:
            return finding
        return msgspec.structs.replace(finding, message=f"{finding.message}; line {lines[0]} is not accepted yet")

    def _changed(self) -> Iterator[Finding]:
        for path, sides in self._changed_sides.items():
            if sides:
                where = " and ".join("upstream" if side == "upstream" else "in the fork" for side in sides)
                message = f"`{path}` changed {where} after its divergence was accepted; review and accept it again"
                yield Finding(
                    check="changed-divergence", severity="warning", path=path, line=None, message=message, subject=path
                )

    def _unused(self, allowances: Iterable[Allowance]) -> Iterator[Finding]:
        for check, path, subject, _, _ in sorted({Fingerprint.of_entry(each.entry) for each in allowances}):
            message = f"the accepted {check} `{subject}` is gone or has changed; `audit prune` drops the entry"
            yield Finding(
                check="unused-acceptance", severity="note", path=path, line=None, message=message, subject=subject
            )

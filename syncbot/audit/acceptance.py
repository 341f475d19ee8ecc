"""Compares findings with the ledger of what was accepted."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from syncbot.audit.checks import PARITY_FINDINGS
from syncbot.audit.context import Context
from syncbot.formats.finding import Finding
from syncbot.ledgers.divergences import AcceptedFinding, Divergences, content_digest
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
        if file and finding.line and finding.line <= len(file.lines):
            line = file.lines[finding.line - 1].strip()
        if finding.upstream_text is not None and finding.check != "changed-value":
            line = None  # The line only shows where the missing text would go.
        path, subject = printable(finding.path), printable(finding.subject)
        return cls(finding.check, path, subject, content_digest(line), content_digest(finding.upstream_text))

    @classmethod
    def of_entry(cls, entry: AcceptedFinding) -> "Fingerprint":
        return cls(entry.check, entry.path, entry.subject, entry.fork, entry.mirror)


def content(tree: SourceTree, path: str) -> bytes | None:
    return tree[path].data if path in tree else None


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

    def sift(self, findings: Iterable[Finding]) -> tuple[list[Finding], list[Finding]]:
        """The findings that are open, with those about the ledger itself, and the ones that are accepted."""
        allowance: Counter[Fingerprint] = Counter()
        for entry in self._ledger.findings:
            allowance[Fingerprint.of_entry(entry)] += entry.count
        still_open, accepted, used = [], [], set()
        for finding in sorted(findings, key=lambda each: each.severity == "note"):  # A note must not use up an entry.
            fingerprint = Fingerprint.of(finding, self._context.fork)
            used.add(fingerprint)
            if allowance[fingerprint] > 0 or (finding.check in PARITY_FINDINGS and finding.path in self.divergences):
                allowance[fingerprint] -= 1
                accepted.append(finding)
            else:
                still_open.append(finding)
        about_ledger = [*self._changed(), *self._unused(allowance.keys() - used)]
        return still_open + [each for each in about_ledger if self._context.covers(each.path)], accepted

    def _changed(self) -> Iterator[Finding]:
        for path, sides in self._changed_sides.items():
            if sides:
                where = " and ".join("upstream" if side == "upstream" else "in the fork" for side in sides)
                message = f"`{path}` changed {where} after its divergence was accepted; review and accept it again"
                yield Finding(
                    check="changed-divergence", severity="warning", path=path, line=None, message=message, subject=path
                )

    def _unused(self, fingerprints: Iterable[Fingerprint]) -> Iterator[Finding]:
        for check, path, subject, _, _ in sorted(fingerprints):
            message = f"the accepted {check} `{subject}` is gone or has changed; `audit prune` drops the entry"
            yield Finding(
                check="unused-acceptance", severity="note", path=path, line=None, message=message, subject=subject
            )

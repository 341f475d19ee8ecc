"""Writes acceptances into the ledger."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from syncbot.audit import runner
from syncbot.audit.acceptance import Acceptance, Fingerprint, content
from syncbot.audit.checks import ACCEPTANCE_FINDINGS, AUDIT_FINDINGS, CHECKS
from syncbot.audit.checks.conflicts import must_be_resolved
from syncbot.audit.context import Context
from syncbot.audit.occurrences import neighbours, occurrences
from syncbot.audit.parity.classes import classify
from syncbot.audit.whole_tree import Audit
from syncbot.errors import SyncbotError
from syncbot.formats import editing
from syncbot.formats.finding import Finding, Severity
from syncbot.ledgers.divergences import AcceptedFinding, Divergence, Divergences, content_digest
from syncbot.review.entries import update
from syncbot.review.sign_off import SignOff
from syncbot.system.encoding import with_bytes_spelt
from syncbot.text.wording import suggestion


class PathOrLine(NamedTuple):
    """A file or folder, or one line of a file."""

    path: str
    line: int | None = None

    @classmethod
    def parse(cls, text: str) -> "PathOrLine":
        path, _, line = text.rpartition(":")
        return cls(path, int(line)) if path and line.isdecimal() else cls(text)

    def holds(self, path: str, line: int | None = None) -> bool:
        return (self.path in (".", path) or path.startswith(f"{self.path}/")) and self.line in (None, line)

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


def select(
    findings: Iterable[Finding],
    places: Sequence[PathOrLine],
    checks: Sequence[str],
    subject: str | None,
    causes: Sequence[str] = (),
) -> list[Finding]:
    """The open errors and warnings at these places, or everywhere. Each place and each cause must have one."""
    if unknown := [name for name in checks if name not in AUDIT_FINDINGS]:
        raise SyncbotError(f"there is no check `{unknown[0]}`", "Use a name from `syncbot audit checks`.")
    # Findings about the ledger itself are settled by changing it, and a conflict by resolving it.
    names = set(checks or AUDIT_FINDINGS) - {*ACCEPTANCE_FINDINGS}
    acceptable = (each for each in findings if each.severity != "note" and not must_be_resolved(each))
    chosen = [each for each in acceptable if each.check in names and subject in (None, each.subject)]
    known = {each.cause for each in chosen if each.cause}
    if unknown := [cause for cause in causes if cause not in known]:
        raise SyncbotError(
            f"no finding to accept has the cause `{unknown[0]}`{suggestion(unknown[0], known)}",
            "Give a cause as `syncbot audit whole-tree` shows it above its group.",
        )
    chosen = [each for each in chosen if not causes or each.cause in causes]
    for place in places:
        if not any(place.holds(each.path, each.line) for each in chosen):
            raise SyncbotError(
                f"there is no such finding to accept at {place}", "Give a place as `syncbot audit whole-tree` shows it."
            )
    return [each for each in chosen if not places or any(place.holds(each.path, each.line) for place in places)]


def diverging(audit: Audit, paths: Sequence[str]) -> list[str]:
    """The files at these paths, or anywhere, that differ or are missing without an explanation that still holds."""
    reasons = Acceptance(audit.context, audit.ledger).divergences
    recorded = {entry.path for entry in audit.ledger.divergences}
    candidates = [
        each.path
        for each in classify(audit.context, reasons)
        if each.status in ("unexplained-divergence", "missing")
        or (each.status == "fork-only" and each.path in paths)
        or (each.path in recorded and (each.path in paths or each.path not in reasons))
    ]
    for path in paths:
        if not any(map(PathOrLine(path).holds, candidates)):
            raise SyncbotError(
                f"{path} has no divergence to accept", "Choose from the paths of `syncbot audit whole-tree --classes`."
            )
    return [each for each in candidates if not paths or any(PathOrLine(path).holds(each) for path in paths)]


def accept_findings(audit: Audit, findings: Sequence[Finding], sign_off: SignOff, gap: str | None = None) -> None:
    """Each gets an entry of its own, or shares one with its equals. So a later one with the same cause comes up.

    An entry that it had under a gap which has ended gives it up.
    """
    context = audit.context
    equals: dict[tuple[Fingerprint, Severity], list[Finding]] = defaultdict(list)
    for finding in findings:
        equals[Fingerprint.of(finding, context.fork), finding.severity].append(finding)
    chosen = {(*each.identity, each.line) for each in findings}
    allowances = Acceptance(context, audit.ledger).allowances(runner.run(context, CHECKS))
    rests = {
        allowance: rest
        for allowance in allowances
        if allowance.lapse
        and (rest := [it for it in allowance.findings if (*it.identity, it.line) not in chosen]) != allowance.findings
    }

    def change(ledger: Any) -> None:
        for entry, allowance in zip(ledger.get("findings", ()), allowances, strict=True):
            if rests.get(allowance):
                update(entry, _extent(rests[allowance], context))
        _remove(ledger, "findings", allowances, lambda each: rests.get(each) == [])
        for (fingerprint, severity), members in equals.items():
            values = fingerprint._asdict() | sign_off.fields() | _extent(members, context)
            editing.append(ledger, "findings", AcceptedFinding(**values, severity=severity, gap=gap))

    if equals:
        audit.fork.ledgers.edit(Divergences, change)


def _extent(findings: Sequence[Finding], context: Context) -> dict[str, Any]:
    """The keys that tie an entry to these equal findings."""
    return {
        "count": len(findings),
        "occurrences": " ".join(place for each in findings for place in occurrences(each, context).values()) or None,
        "neighbours": " ".join(line for each in findings for line in neighbours(each, context.fork)),
    }


def accept_divergences(audit: Audit, paths: Sequence[str], sign_off: SignOff) -> None:
    """Records each file as it is now on both sides. An earlier entry for it is renewed where it stands."""

    sides = audit.context.fork, audit.context.mirror

    def change(ledger: Any) -> None:
        for path in paths:
            modes = [side[path].is_executable for side in sides if path in side]
            entry = Divergence(
                path=path,
                **sign_off.fields(),
                fork=content_digest(content(audit.context.fork, path)),
                mirror=content_digest(content(audit.context.mirror, path)),
                same_mode=modes in ([True, True], [False, False]),
            )
            entry.path = with_bytes_spelt(path)
            earlier = [each for each in ledger.get("divergences", ()) if each["path"] == entry.path]
            for each in earlier:
                if not entry.same_mode:
                    each.pop("same_mode", None)
                update(each, entry)
            if not earlier:
                editing.append(ledger, "divergences", entry)

    if paths:
        audit.fork.ledgers.edit(Divergences, change)


def prune(audit: Audit) -> int:
    """Removes the entries of findings that no longer occur and of files that no longer diverge. Returns how many.

    An entry for several findings, of which some are gone, is narrowed to the rest and counts too.
    """
    context, entries = audit.context, audit.ledger
    allowances = Acceptance(context, entries).allowances(runner.run(context, CHECKS))
    differing = {each.path for each in classify(context, {}) if each.status not in ("identical", "formatting-only")}

    def is_level(entry: Divergence) -> bool:
        return entry.path not in differing

    def change(ledger: Any) -> None:
        for entry, allowance in zip(ledger.get("findings", ()), allowances, strict=True):
            if allowance.has_room and allowance.findings:
                update(entry, _extent(allowance.findings, context))
        _remove(ledger, "findings", allowances, lambda each: each.has_room and not each.findings)
        _remove(ledger, "divergences", entries.divergences, is_level)

    count = sum(each.has_room for each in allowances) + sum(map(is_level, entries.divergences))
    if count:
        audit.fork.ledgers.edit(Divergences, change)
    return count


def _remove(ledger: Any, key: str, entries: Sequence[Any], unwanted: Callable[[Any], bool]) -> None:
    """`entries` stand for those of the list under `key`, in its order."""
    for index in reversed(range(len(entries))):
        if unwanted(entries[index]):
            del ledger[key][index]

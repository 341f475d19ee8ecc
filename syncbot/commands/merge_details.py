"""The whole of what a merge did, place by place: what `merge --verbose` prints."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from syncbot.fork.merge_report import Conflict, FileResult, MergeReport, Notice
from syncbot.formats.finding import Finding
from syncbot.ledgers.history import DroppedChanges
from syncbot.text.wording import count, first_few

T = TypeVar("T")

WIDTH = 120
_NAMED = 3
_HEADINGS = {"review": "To review", "note": "Notes", "dropped": "Dropped by rules"}


def grouped(pairs: Iterable[tuple[str, T]]) -> dict[str, list[T]]:
    groups: dict[str, list[T]] = {}
    for key, item in pairs:
        groups.setdefault(key, []).append(item)
    return groups


def place(path: str, line: int | None) -> str:
    return f"{path}:{line}" if line else path


def notice_reason(notice: Notice) -> str:
    gap = f" (gap {notice.gap})" if notice.gap else ""
    return f"{notice.rule}{gap}: {notice.reason}" if notice.rule else notice.reason


def _section(heading: str, rows: Sequence[tuple[str, str]], most: int | None = None) -> Iterator[str]:
    """Each row is a cause and a place. The places are listed under their cause."""
    if rows:
        yield from ("", f"{heading} ({len(rows)}):")
    for cause, places in grouped(rows).items():
        yield from textwrap.wrap(cause, WIDTH, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False)
        yield from (f"      {each}" for each in places[:most])
        if most is not None and places[most:]:
            yield f"      and {len(places) - most} more"


def describe_notices(notices: Sequence[Notice], most: int | None = None) -> Iterator[str]:
    """`most` limits the places under each cause."""
    for action, heading in _HEADINGS.items():
        rows = [(notice_reason(each), _notice_line(each)) for each in notices if each.action == action]
        yield from _section(heading, rows, most)


def _notice_line(notice: Notice) -> str:
    text = textwrap.shorten(notice.text, 70, placeholder="...") if " " in notice.text else notice.text
    return "  ".join(filter(None, (place(notice.path, notice.line), text, notice.detail and f"({notice.detail})")))


def describe_conflict(file: FileResult, conflict: Conflict) -> Iterator[str]:
    what = f"in {conflict.where}" if conflict.where else "" if conflict.line else f"{conflict.kind}: {conflict.message}"
    yield f"  {place(file.path, conflict.line)}  {what}".rstrip()
    remarks = (
        ("upstream", first_few(conflict.upstream_commits, _NAMED)),
        ("builds on what the fork does not have", first_few(conflict.builds_on, _NAMED)),
        *(("fork", commit) for commit in conflict.fork_commits),
        ("rules that changed", first_few(file.rules, _NAMED) if file.causes == ["rules"] else None),
        ("upstream moved it to", conflict.moved_to),
        ("ledger", conflict.ledger),
    )
    yield from (f"      {label}: {text}" for label, text in remarks if text)
    if conflict.suggestion is not None:
        yield "      suggestion, to read before you take it:"
        yield from (f"      | {line}" for line in conflict.suggestion.splitlines())


def describe_findings(findings: Sequence[Finding]) -> Iterator[str]:
    ordered = sorted(findings, key=lambda finding: finding.severity != "error")
    rows = [(f"{each.severity}: {each.check}", f"{place(each.path, each.line)}  {each.message}") for each in ordered]
    return _section("Found by the fast checks in what was merged", rows)


def describe_dropped(dropped: Sequence[DroppedChanges], most: int | None = None) -> Iterator[str]:
    """`most` limits the lines of each file."""
    if dropped:
        yield from ("", f"Changes that the result is without ({count(len({each.path for each in dropped}), 'file')}):")
    for each in dropped:
        yield f"  {each.path}  {'upstream' if each.side == 'upstream' else 'the fork'}'s, by {each.by}: {each.reason}"
        yield from (f"      {line}" for line in each.lines[:most])
        if more := each.count - len(each.lines[:most]):
            yield f"      and {more} more"


def describe_everything(report: MergeReport) -> Iterator[str]:
    files = report.having("conflict")
    if files:
        yield from ("", f"Conflicts ({sum(len(file.answerable) for file in files)} in {count(len(files), 'file')}):")
    yield from (line for file in files for conflict in file.conflicts for line in describe_conflict(file, conflict))
    yield from describe_findings(report.findings)
    yield from describe_notices(report.notices)
    yield from describe_dropped(report.dropped)
    kept_out = [
        (file.held, f"{file.path}  {first_few(file.upstream_commits, _NAMED)}") for file in report.files if file.held
    ]
    yield from _section("Upstream changes kept out of the merge", kept_out)
    settled = [(each.resolver, place(file.path, each.line)) for file in report.files for each in file.resolutions]
    yield from _section("Conflicts that a resolver settled", settled)
    by_rules = [
        (rule, file.path) for file in report.files if "rules" in file.causes for rule in file.rules or ["paths"]
    ]
    yield from _section("Changes by rules that are new to the fork, or were changed", by_rules)

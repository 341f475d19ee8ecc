"""The text that tells a person what a merge did and what to do next."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from syncbot.fork.merge_report import NOT_CHECKED_AGAIN, Conflict, FileResult, MergeReport, Notice
from syncbot.text.wording import count, first_few

T = TypeVar("T")

_SHOWN = 3
_WIDTH = 116
_HEADINGS = {"dropped": "Dropped by rules", "review": "To review", "note": "Notes"}


def _grouped(pairs: Iterable[tuple[str, T]]) -> dict[str, list[T]]:
    groups: dict[str, list[T]] = {}
    for key, item in pairs:
        groups.setdefault(key, []).append(item)
    return groups


def _items(lines: Sequence[str], verbose: bool) -> Iterator[str]:
    shown = lines if verbose or len(lines) <= _SHOWN + 1 else lines[:_SHOWN]
    yield from (f"      {line}" for line in shown)
    if len(shown) < len(lines):
        yield f"      and {len(lines) - len(shown)} more"


def _paragraph(text: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False)


def _place(path: str, line: int | None) -> str:
    return f"{path}:{line}" if line else path


def describe_notices(notices: Sequence[Notice], verbose: bool) -> Iterator[str]:
    for action, heading in _HEADINGS.items():
        chosen = [notice for notice in notices if notice.action == action]
        if chosen:
            yield from ("", f"{heading} ({len(chosen)}):")
        for group in _grouped((notice.rule or notice.reason, notice) for notice in chosen).values():
            first = group[0]
            gap = f" (gap {first.gap})" if first.gap else ""
            yield from _paragraph(f"{first.rule}{gap}: {first.reason}" if first.rule else first.reason)
            yield from _items([_notice_line(notice) for notice in group], verbose)


def _notice_line(notice: Notice) -> str:
    text = (
        textwrap.shorten(notice.text, 70, placeholder="...", break_long_words=True)
        if " " in notice.text
        else notice.text
    )
    return "  ".join(filter(None, (_place(notice.path, notice.line), text, notice.detail and f"({notice.detail})")))


def describe_conflict(file: FileResult, conflict: Conflict, verbose: bool) -> Iterator[str]:
    what = f"in {conflict.where}" if conflict.where else "" if conflict.line else f"{conflict.kind}: {conflict.message}"
    yield f"  {_place(file.path, conflict.line)}  {what}".rstrip()
    sides = (("upstream", conflict.upstream_commits), ("fork", conflict.fork_commits))
    facts = [f"{side}: {first_few([label.split()[0] for label in labels], 3)}" for side, labels in sides if labels]
    facts += [f"the rules changed: {first_few(file.rules, 3)}".rstrip(": ")] if file.causes == ["rules"] else []
    facts += [f"upstream moved it to {conflict.moved_to}"] if conflict.moved_to else []
    facts += [f"ledger: {conflict.ledger}"] if conflict.ledger else []
    facts += ["--verbose shows a suggestion"] if conflict.suggestion is not None and not verbose else []
    if facts:
        yield f"      {'; '.join(facts)}"
    if conflict.suggestion is not None and verbose:
        yield "      suggestion, unchecked:"
        yield from (f"      | {line}" for line in conflict.suggestion.splitlines())


def _files(report: MergeReport, verbose: bool) -> Iterator[str]:
    by_rules = [file for file in report.files if "rules" in file.causes]
    for key, cause in (("upstream", "upstream"), ("rules", "the rules"), ("runtime", "the runtime")):
        files = [file for file in report.files if key in file.causes]
        statuses = Counter(file.status for file in files).most_common()
        if statuses:
            yield f"From {cause}: {count(len(files), 'file')} ({', '.join(f'{n} {status}' for status, n in statuses)})"
    if by_rules:
        yield from ("", "Changed because the rules changed, or are new to the fork:")
    for rule, paths in _grouped((rule, file.path) for file in by_rules for rule in file.rules or ["paths"]).items():
        yield f"  {rule}"
        yield from _items(paths, verbose)
    resolved = [(item.resolver, _place(file.path, item.line)) for file in report.files for item in file.resolutions]
    if resolved:
        yield from ("", f"Conflicts that a resolver settled ({len(resolved)}):")
    for resolver, places in _grouped(resolved).items():
        yield f"  {resolver}"
        yield from _items(places, verbose)
    held = [(file.held, f"{file.path}  {first_few(file.upstream_commits, 3)}") for file in report.files if file.held]
    if held:
        yield from ("", f"Upstream changes held back ({len(held)}):")
    for reason, places in _grouped(held).items():
        yield from _paragraph(reason)
        yield from _items(places, verbose=True)


def _findings(report: MergeReport, verbose: bool) -> Iterator[str]:
    if report.findings:
        yield from ("", f"Found by the fast checks in what was merged ({len(report.findings)}):")
    ordered = sorted(report.findings, key=lambda finding: finding.severity != "error")
    for heading, found in _grouped((f"{each.severity}: {each.check}", each) for each in ordered).items():
        yield f"  {heading}"
        yield from _items([f"{_place(each.path, each.line)}  {each.message}" for each in found], verbose)


def _conflicts(report: MergeReport, verbose: bool) -> Iterator[str]:
    conflicts = [(file, conflict) for file in report.having("conflict") for conflict in file.conflicts]
    if conflicts:
        yield from ("", f"Conflicts ({len(conflicts)} in {count(len(report.having('conflict')), 'file')}):")
    for file, conflict in conflicts:
        yield from describe_conflict(file, conflict, verbose)


def _next_step(report: MergeReport) -> str:
    if report.state == "finished":
        return (
            f"Committed {(report.commit or '')[:9]}. The cutoff is {report.cutoff[:9]}. Next: syncbot audit whole-tree"
        )
    if report.state == "dry-run":
        return "Nothing was changed. To do it, run the same command without --dry-run."
    done = f"Committed {report.commit[:9]} as it is." if report.commit else "The merge is staged."
    if report.having("conflict"):
        todo = "Resolve the conflicts and `git add` them"
    else:
        todo = "Mend the errors" if report.needs_a_person else "Read it with `git diff --cached`"
    return f"{done} {todo}, then run `syncbot merge --continue`. `syncbot merge --abort` undoes it."


def describe_merge(report: MergeReport, verbose: bool = False) -> Iterator[str]:
    span = f"{report.old[:9]}..{report.new[:9]}"
    if report.state == "up-to-date":
        yield f"Already up to date with {report.new[:9]}."
    elif report.state == "aborted":
        yield f"Undid the merge of {span}. What its files held is kept as the commit {report.saved}."
    elif report.blockers:
        yield f"The merge of {span} cannot be finished yet:"
        yield from (f"  {blocker}" for blocker in report.blockers)
    else:
        title = "Dry run" if report.state == "dry-run" else "Merge"
        yield f"{title} of {span}: {count(len(report.upstream_commits), 'upstream commit')}"
        if report.cutoff != report.new:
            yield f"This range does not follow on from the cutoff, which stays at {report.cutoff[:9]}."
        yield from _files(report, verbose)
        yield from describe_notices(report.notices, verbose)
        yield from _findings(report, verbose)
        yield from _conflicts(report, verbose)
        yield from ("", _next_step(report))


def describe_finish(report: MergeReport, verbose: bool = False) -> Iterator[str]:
    """After `--continue`, when the person has seen the rest already."""
    if report.blockers:
        yield from describe_merge(report)
        return
    yield _next_step(report)
    yield from describe_notices([each for each in report.notices if each.reason == NOT_CHECKED_AGAIN], verbose)
    yield from _findings(report, verbose)

"""What a merge prints: first what needs a person, then counts, and last the next command."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from syncbot.audit.generated import renewing_command
from syncbot.commands.merge_details import (
    WIDTH,
    describe_dropped,
    describe_everything,
    describe_findings,
    grouped,
    notice_reason,
    place,
)
from syncbot.fork.merge_report import FileResult, MergeReport, Notice
from syncbot.formats.finding import Finding
from syncbot.merge.accounting.dropped import PERSON
from syncbot.merge.lacking import BROUGHT_IN
from syncbot.text.wording import count, excerpt, first_few

_MOST_ROWS = 58
"""The lists share these, which keeps a summary within 80 lines whatever the size of the merge."""
_LEAST_ROWS = 8
_LEAST_TEXT = 60
_LEFT_OUT_NAMED = 3
_CAUSES = {"upstream": "From upstream", "rules": "From new or changed rules", "runtime": "From the runtime"}


class _List(NamedTuple):
    heading: str
    row_noun: str
    rows: list[str]


class Invocation(NamedTuple):
    """What the next command must repeat of this one."""

    merge_arguments: Sequence[str] = ()
    common_arguments: Sequence[str] = ()
    command: str = "merge"

    def next_line(self, *words: str) -> str:
        return f"Next: {shlex.join(['syncbot', *words, *self.common_arguments])}"


def describe_merge(report: MergeReport, *, verbose: bool, given: Invocation, details_file: str | None) -> Iterator[str]:
    """`details_file` holds what `verbose` would have printed."""
    span = _subject(report, given)
    if report.state == "up-to-date":
        yield f"Already up to date with {report.new[:9]}."
        yield from (f"{each.path}: {each.reason}" for each in report.notices if each.action == "review")
        return
    if report.state == "aborted":
        yield f"Undid the {given.command} of {span}. What its files held is kept as the commit {report.saved}."
        yield given.next_line("status")
        return
    yield f"{_needs(report)} in the {'dry run' if report.state == 'dry-run' else given.command} of {span}."
    if report.unchecked:
        yield f"The fast checks did not run, so it may have errors. {report.unchecked}"
    yield from describe_everything(report) if verbose else _fitted(_lists(report))
    yield from _series(report, verbose)
    what = "The pick" if given.command == "pick" else "The range"
    yield from ("", f"{what} has {count(len(report.upstream_commits), 'upstream commit')}.")
    if report.cutoff != report.new and given.command != "pick":
        yield f"  It does not follow on from the cutoff, which stays at {report.cutoff[:9]}."
    shown = report.left_out if verbose else report.left_out[:_LEFT_OUT_NAMED]
    yield from (f"  Left out: {each.label}, {excerpt(each.why)}" for each in shown)
    if rest := report.left_out[len(shown) :]:
        yield f"  Left out: {first_few((each.label for each in rest), _LEAST_ROWS)}"
    yield from (f"  {line}" for line in _counts(report))
    if not verbose and (details_file or report.state == "dry-run"):
        yield f"--verbose lists every place and reason{f', and so does {details_file}' if details_file else ''}."
    yield from ("", *_renewals(report, given), *_next_step(report, given))


def _subject(report: MergeReport, given: Invocation) -> str:
    if given.command == "pick" and report.ported:
        return first_few((each.label for each in report.ported), _LEAST_ROWS)
    return f"{report.old[:9]}..{report.new[:9]}"


def _series(report: MergeReport, verbose: bool) -> Iterator[str]:
    """The commit for each pull request. Where there are many, the last ones."""
    shown = report.ported if verbose else report.ported[-_LEAST_ROWS:]
    if shown:
        yield from ("", "Pull requests:")
    if earlier := len(report.ported) - len(shown):
        yield f"  {count(earlier, 'earlier one')}"
    for each in shown:
        state = each.commit[:9] if each.commit else "stopped" if report.state == "in-progress" else "not made"
        yield _row(f"  {each.label}  {state}", each.title)
        if each.needs:
            yield f"      It builds on {first_few(each.needs, _LEAST_ROWS)}, which the fork does not have."
    if report.remaining:
        yield f"  Still to come: {first_few(report.remaining, _LEAST_ROWS)}"


def describe_finish(report: MergeReport, *, verbose: bool, given: Invocation) -> Iterator[str]:
    """After `--continue`, when the person has seen the rest already."""
    if report.blockers:
        yield f"The {given.command} of {_subject(report, given)} cannot be finished yet:"
        yield from (f"  {blocker}" for blocker in report.blockers)
        yield given.next_line(given.command, "--continue")
        return
    by_hand = [each for each in report.dropped if each.by.split()[0] in (PERSON, "program")]
    sections = [*describe_findings(report.findings), *describe_dropped(by_hand, None if verbose else _LEAST_ROWS)]
    yield from (*sections[1:], "") if sections else ()
    yield from (f"{each.path}: {each.reason} {each.detail}" for each in report.notices if each.reason == BROUGHT_IN)
    if report.unchecked:
        yield f"The fast checks could not be run on the finished merge: {report.unchecked}"
    if errors := _errors(report):
        left = count(len(errors), "error")
        yield f"The {given.command} is committed, but it is not sound yet: it has {left} to mend."
    yield from (*_renewals(report, given), *_next_step(report, given))


def _errors(report: MergeReport) -> list[Finding]:
    return [finding for finding in report.findings if finding.severity == "error"]


def _to_review(report: MergeReport) -> list[Notice]:
    """Notes come first, since each is about the merge itself."""
    return [notice for action in ("note", "review") for notice in report.notices if notice.action == action]


def _needs(report: MergeReport) -> str:
    tasks = (
        (sum(len(file.answerable) for file in report.having("conflict")), "conflict", "to resolve"),
        (len(_errors(report)), "error", "to mend"),
        (len(_to_review(report)), "place", "to review"),
    )
    listed = ", ".join(f"{count(number, noun)} {task}" for number, noun, task in tasks if number)
    return f"You have {listed}" if listed else f"There is no conflict{'' if report.unchecked else ' and no error'}"


def _lists(report: MergeReport) -> list[_List]:
    by_reason = grouped((notice_reason(notice), notice) for notice in _to_review(report))
    return [
        _List("Conflicts", "file", [_conflict_row(file) for file in report.having("conflict")]),
        _List("Errors", "error", [_row(place(each.path, each.line), each.message) for each in _errors(report)]),
        _List("To review", "reason", [_review_row(reason, notices) for reason, notices in by_reason.items()]),
    ]


def _fitted(lists: list[_List]) -> Iterator[str]:
    """Each list gets a few rows, and the earlier lists get the rest."""
    spare = _MOST_ROWS - sum(min(len(each.rows), _LEAST_ROWS) for each in lists)
    for heading, noun, rows in lists:
        most = _LEAST_ROWS + spare
        shown = rows if len(rows) <= most else [*rows[: most - 1], f"and {len(rows) - most + 1} more {noun}s"]
        spare -= max(len(shown) - _LEAST_ROWS, 0)
        if rows:
            yield from ("", f"{heading}:", *(f"  {row}" for row in shown))


def _row(where: str, text: str) -> str:
    """The text may be cut to fit the line. The place never is, so that an editor can open it."""
    room, flat = max(WIDTH - len(where) - 4, _LEAST_TEXT), " ".join(text.split())
    return f"{where}  {flat if len(flat) <= room else f'{flat[: room - 3].rstrip()}...'}".rstrip()


def _conflict_row(file: FileResult) -> str:
    blocks = [conflict for conflict in file.conflicts if conflict.line]
    kinds = [conflict.kind for conflict in file.conflicts if not conflict.line]
    if len(blocks) > 1:
        kinds.append(count(len(blocks), "block"))
    elif blocks and blocks[0].where:
        kinds.append(f"in {blocks[0].where}")
    commits = dict.fromkeys(label for conflict in file.conflicts for label in conflict.upstream_commits)
    kinds.append(f"from {first_few(commits, 3)}" if commits else "from the rules" if "rules" in file.causes else "")
    if lacking := dict.fromkeys(label for conflict in file.conflicts for label in conflict.builds_on):
        kinds.append(f"which builds on {first_few(lacking, 3)} that the fork does not have")
    return _row(place(file.path, blocks[0].line if blocks else None), ", ".join(filter(None, kinds)))


def _review_row(reason: str, notices: list[Notice]) -> str:
    cause = f" ({notices[0].detail})" if notices[0].action == "note" and notices[0].detail else ""
    return _row(first_few((place(notice.path, notice.line) for notice in notices), 1), reason + cause)


def _tally(names: Iterable[str]) -> str:
    return ", ".join(f"{number} {name}" for name, number in Counter(names).most_common())


def _counts(report: MergeReport) -> Iterator[str]:
    for cause, title in _CAUSES.items():
        if files := [file for file in report.files if cause in file.causes]:
            statuses = _tally("kept out" if file.status == "held" else file.status for file in files)
            yield f"{title}: {count(len(files), 'file')} ({statuses})"
    if settled := [each.resolver for file in report.files for each in file.resolutions]:
        overruled = {each.path for each in report.dropped if each.by in (*settled, PERSON)}
        remark = f"; that overruled changes in {count(len(overruled), 'file')}" if overruled else ""
        tally = f"({_tally(settled)}){remark}"
        yield f"Settled by resolvers: {count(len(settled), 'conflict')} {tally}"
    if bookkeeping := [file.path for file in report.files if file.is_bookkeeping]:
        yield f"Kept out, as the fork has its own: upstream's release bookkeeping in {first_few(bookkeeping, 1)}"
    if kept_out := [file.path for file in report.files if file.held and not file.is_bookkeeping]:
        in_part = len(set(kept_out) - {file.path for file in report.having("held")})
        which = first_few(kept_out, 1) + (f" ({in_part} of them in part)" if in_part else "")
        yield f"Kept out, to port by hand if you want: upstream's changes to {which}"
    if dropped := [notice.rule or "" for notice in report.notices if notice.action == "dropped"]:
        yield f"Dropped by rules: {count(len(dropped), 'place')} ({first_few(dict.fromkeys(dropped), 3)})"
    if warnings := [finding.check for finding in report.findings if finding.severity != "error"]:
        yield f"From the fast checks: {count(len(warnings), 'warning')} ({first_few(dict.fromkeys(warnings), 3)})"


def _renewals(report: MergeReport, given: Invocation) -> Iterator[str]:
    """Each such finding says so too, but its row may be cut or left out."""
    when = "" if report.state == "finished" else f" once the {given.command} is finished"
    for command, number in Counter(filter(None, map(renewing_command, _errors(report)))).items():
        yield f"For {count(number, 'error')} in generated files, run `{command}`{when}. It writes them anew."


def _next_step(report: MergeReport, given: Invocation) -> tuple[str, str]:
    if report.state == "finished":
        done = f"Committed {(report.commit or '')[:9]}. The cutoff is {report.cutoff[:9]}."
        return done, given.next_line("verify")
    if report.state == "dry-run":
        return "Nothing was changed.", given.next_line(given.command, *given.merge_arguments)
    done = f"Committed {report.commit[:9]} as it is" if report.commit else f"The {given.command} is staged"
    if report.having("conflict"):
        todo = "Resolve the conflicts and `git add` them, or see `syncbot conflicts`."
    else:
        todo = "Mend the errors and `git add` them." if report.needs_a_person else "Read it with `git diff --cached`."
    undo = f"`syncbot {given.command} --abort` undoes it{', and the commits before it' if report.ported[1:] else ''}"
    return f"{done}; {undo}. {todo}", given.next_line(given.command, "--continue")

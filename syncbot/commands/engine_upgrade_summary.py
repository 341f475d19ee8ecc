"""The text that `engine upgrade` prints."""

import shlex
from collections.abc import Iterator

from syncbot.commands.merge_details import place
from syncbot.text.wording import count, first_few, listing, printable
from syncbot.upgrade.plan import UpgradeRequest
from syncbot.upgrade.report import EngineBreak, LedgerOutlook, PatchOutlook, UpgradeReport

_PLACES_SHOWN = 6
_ROWS_SHOWN = 12
_APPLIES = {
    "applies": "applies",
    "already-upstream": "does not apply, since the engine has all of it",
    "partly-upstream": "does not apply, since the engine has a part of it",
    "conflicts": "does not apply",
    "unreadable": "cannot be read",
    "unchecked": "was not tried",
}
_NEEDED = {
    "yes": "still needed",
    "no": "no longer needed",
    "probably-not": "probably no longer needed",
    "unknown": "read it to see if it is needed",
}
_OUTLOOKS = {
    "may-close": "Gaps that may close",
    "may-reopen": "Gaps that may open again",
    "void": "Rules that write what the new release lacks",
    "may-be-needless": "Rules that may no longer be needed",
}


def upgrade_summary(report: UpgradeReport, request: UpgradeRequest, verbose: bool) -> Iterator[str]:
    """Without `verbose`, long lists are cut."""
    if report.direction == "same" and not report.changed:
        yield f"The fork is on {report.engine} {report.new.release} already."
        yield "To list what the move to it left broken, name the release before with --from, and add --dry-run."
        return
    for heading, rows in _sections(report, verbose):
        yield from map(printable, [heading, *(f"  {row}" for row in rows), ""]) if rows else ()
    yield from _outcome(report)
    yield from ("", "Next:", *(f"  {printable(each)}" for each in _next_commands(report, request)))


def _sections(report: UpgradeReport, verbose: bool) -> Iterator[tuple[str, list[str]]]:
    def cut(rows: list[str]) -> list[str]:
        more = len(rows) - _ROWS_SHOWN
        return rows if verbose or more < 2 else [*rows[:_ROWS_SHOWN], f"and {more} more, which --verbose lists"]

    is_done = report.state == "staged"
    left = [each for each in report.breaks if not each.mended]
    yield "Breaks:", _break_rows([each for each in left if each.severity == "error"], verbose)
    yield "May break:", _break_rows([each for each in left if each.severity == "warning"], verbose)
    mended = [each for each in report.breaks if each.mended]
    yield f"Imports that {'were' if is_done else 'will be'} rewritten:", _break_rows(mended, verbose)
    yield "Patches:", [row for each in report.patches for row in _patch_rows(each, verbose)]
    for outlook, heading in _OUTLOOKS.items():
        yield (
            f"{heading}:",
            cut([_outlook_row(each) for each in (*report.gaps, *report.rules) if each.outlook == outlook]),
        )
    moved = [f"{place(each.path, each.line)}: {each.text}" for each in report.pins if each.moved]
    yield f"The pin {'was' if is_done else 'will be'} moved in:", cut(moved)
    unsure = [f"{place(each.path, each.line)}: {each.text} ({each.reason})" for each in report.pins if not each.moved]
    yield "Left for you to move or keep:", unsure
    yield "Notes:", report.notes


def _break_rows(breaks: list[EngineBreak], verbose: bool) -> list[str]:
    """Each fault once, over its places."""
    places: dict[str, list[str]] = {}
    for each in sorted(breaks, key=lambda each: (each.kind, each.subject)):
        remarks = [f"likely now `{each.successor}`"] if each.successor else []
        remarks += [f"it comes from {each.patch}"] if each.patch else []
        remarks += ["guarded, so it fails without a word"] if each.guarded else []
        places.setdefault("; ".join([f"{each.kind}: {each.message}", *remarks]), []).append(place(each.path, each.line))
    return [
        row
        for fault, at in places.items()
        for row in (fault, f"  {first_few(at, len(at) if verbose else _PLACES_SHOWN)}")
    ]


def _patch_rows(patch: PatchOutlook, verbose: bool) -> Iterator[str]:
    uses = f", for {listing(patch.used_by, _PLACES_SHOWN)}" if patch.used_by else ""
    yield f"{patch.path}: {_APPLIES[patch.status]}; {_NEEDED[patch.needed]}{uses}"
    yield from (f"  once it is applied, {fault}" for fault in patch.faults)
    hunks = [each for each in patch.hunks if verbose or (each.applies, each.needed) != (True, "yes")]
    for hunk in hunks if verbose else hunks[:_PLACES_SHOWN]:
        yield f"  line {hunk.line}, {hunk.file}: {_NEEDED[hunk.needed]}: {hunk.detail}"
    if not verbose and len(hunks) > _PLACES_SHOWN:
        yield f"  and {len(hunks) - _PLACES_SHOWN} more, which --verbose lists"


def _outlook_row(each: LedgerOutlook) -> str:
    where = f" ({place(each.path, each.line)})" if each.outlook in ("void", "may-be-needless") else ""
    return f"{each.id}{where}: {each.message}"


def _outcome(report: UpgradeReport) -> Iterator[str]:
    left = [each.severity for each in report.breaks if not each.mended]
    facts = [count(left.count("error"), "break"), f"{left.count('warning')} possible"]
    facts += (
        [f"{sum(each.needs_work for each in report.patches)} of {len(report.patches)} patches to redo"]
        if report.patches
        else []
    )
    direction = ", a downgrade" if report.direction == "downgrade" else ""
    yield f"{report.engine} {report.old.release} to {report.new.release}{direction}: {', '.join(facts)}."
    files = count(len(report.changed), "file")
    yield {
        "dry-run": f"This was a dry run. A real one would change {files}.",
        "staged": f"Staged {files}.",
        "unchanged": "There was nothing to stage.",
    }[report.state]


def _next_commands(report: UpgradeReport, request: UpgradeRequest) -> Iterator[str]:
    words = ["syncbot", "engine", "upgrade", report.new.release]
    words += ["--from", report.old.release] if request.old_release or report.state != "dry-run" else []
    words += ["--source", str(request.source)] if request.source else []
    words += ["--old-source", str(request.old_source)] if request.old_source else []
    if report.state == "dry-run" and report.changed:
        yield shlex.join(words)
        return
    if report.state == "staged":
        yield "git diff --cached"
        yield f"git commit -m 'Move to {report.engine} {report.new.release}'    # or undo it: git reset --hard"
    again = f"{shlex.join(words)} --dry-run    # lists what is still to mend; `verify` sees only a part of it"
    yield again if report.needs_a_person else "syncbot verify"

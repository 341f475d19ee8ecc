"""Lines that upstream deleted or replaced, and that the fork still has."""

from collections.abc import Iterator

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.audit.parity.comparison import FileComparison
from syncbot.audit.parity.pairs import Pairs
from syncbot.audit.parity.restatements import is_wrapped_anew
from syncbot.formats.finding import Finding, Origin, Severity
from syncbot.text.notebooks import generated_lines
from syncbot.text.source import words
from syncbot.text.wording import excerpt, listing

REPORTS = {"kept-deleted-lines": "The fork still has lines that upstream deleted or replaced before the cutoff."}

_FEWEST_TELLING_WORDS = 2
_MOST_LINES_BY_CHANCE = 2


def check(context: Context) -> Iterator[Finding]:
    for pair in context.shared(Pairs).reported():
        files = FileComparison(context, pair)
        for origin, lines in _stale(files).items():
            yield from _finding(files, origin, lines)


def _stale(files: FileComparison) -> dict[Origin, list[int]]:
    """The fork's own lines that upstream once had in this file, by the commit that deleted them."""
    path, lineage = files.pair.path, files.context.lineage
    owned = lineage.owned_lines(files.fork.file) | generated_lines(files.fork.file)
    own = [
        number
        for hunk in files.pair.hunks
        for number in hunk.fork
        if number not in owned and _is_telling(files, number)
    ]
    if not own:
        return {}
    deleted = lineage.history.lines(lineage.upstream_path(path)).deleted
    renamed = dict(zip(files.context.renamed(path, "\n".join(deleted)).split("\n"), deleted.values(), strict=False))
    found: dict[Origin, list[int]] = {}
    for number in own:
        if origin := renamed.get(files.fork.file.lines[number - 1].strip()):
            found.setdefault(origin, []).append(number)
    return found


def _is_telling(files: FileComparison, number: int) -> bool:
    line = files.fork.code[number]
    if line in files.mirror.lines or line.startswith(("import ", "from ")):
        return False
    return len(words(line)) >= _FEWEST_TELLING_WORDS or "--" in line


def _finding(files: FileComparison, origin: Origin, lines: list[int]) -> Iterator[Finding]:
    """A line may be the fork's own by chance. It counts if it has a successor, or a word that upstream gave up."""
    text = files.fork.text(lines)
    retired = [word for word in words(text) if word not in files.mirror.words]
    successors = _successors(files, origin, lines)
    if not retired and not successors and len(lines) <= _MOST_LINES_BY_CHANCE:
        return
    if all(is_wrapped_anew(files, hunk) for hunk in files.pair.hunks if not set(hunk.fork).isdisjoint(lines)):
        return
    first = excerpt(files.fork.code[lines[0]])
    message = f"still has `{first}`" + (f" and {len(lines) - 1} more" if lines[1:] else "")
    if names := [word for word in retired if word not in first and not word[0].isdigit()]:
        message += f", with {listing(names)}"
    if successors:
        newer = excerpt(files.mirror.code[successors[0]])
        message += f"; upstream changed that to `{newer}`{files.lost_terms(successors, newer)}"
    else:
        message += "; upstream deleted that"
    is_engine_work = all(map(files.engine.marks, text.split("\n"))) and not successors
    is_rewritten = files.engine.fills(files.pair.path) and not any("_" in word for word in retired)
    severity: Severity = "note" if is_engine_work or is_rewritten else "warning"
    yield Finding(
        check="kept-deleted-lines",
        severity=severity,
        path=files.pair.path,
        line=lines[0],
        more_lines=tuple(lines[1:]),
        message=message,
        subject=first,
        origin=origin,
    )


def _successors(files: FileComparison, origin: Origin, lines: list[int]) -> list[int]:
    """The mirror's lines that the same commit put in their place."""
    in_their_place = (
        number for hunk in files.pair.hunks if not set(hunk.fork).isdisjoint(lines) for number in hunk.mirror
    )
    return [
        number
        for number in in_their_place
        if files.mirror.code[number] not in files.fork.lines
        and files.context.lineage.origin(files.pair.path, [number]) == origin
    ]


CHECK = Check(check, REPORTS, about_parity=True)

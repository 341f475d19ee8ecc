"""Lines that upstream deleted or replaced, and that the fork still has."""

from collections.abc import Iterator

from syncbot.audit.context import Context
from syncbot.audit.engine_text import EngineText
from syncbot.audit.finding import Finding, Origin, Severity
from syncbot.audit.parity.pairs import Pair, Pairs
from syncbot.audit.source import words
from syncbot.audit.wording import excerpt, listing

REPORTS = {"kept-deleted-lines": "The fork still has lines that upstream deleted or replaced before the cutoff."}

_FEWEST_TELLING_WORDS = 2


def check(context: Context) -> Iterator[Finding]:
    for pair in context.shared(Pairs).reported():
        for origin, lines in _stale(context, pair).items():
            text = pair.fork.text(lines)
            retired = [word for word in words(text) if word not in pair.mirror.words]
            if not retired and len(lines) < 2:
                continue
            first = excerpt(pair.fork.code[lines[0]])
            count = f" and {len(lines) - 1} more lines" if lines[1:] else ""
            message = f"still has `{first}`{count}, which upstream deleted"
            if names := [word for word in retired if word not in first and not word[0].isdigit()]:
                message += f", with {listing(names)}"
            engine = context.shared(EngineText)
            is_engine_work = all(map(engine.marks, text.split("\n"))) or (engine.fills(pair.path) and not retired)
            severity: Severity = "note" if is_engine_work or (not retired and len(lines) < 3) else "warning"
            yield Finding("kept-deleted-lines", severity, pair.path, lines[0], message, first, origin=origin)


def _stale(context: Context, pair: Pair) -> dict[Origin, list[int]]:
    """The fork's own lines that upstream once had in this file, by the commit that deleted them."""
    own = [
        number
        for hunk in pair.hunks
        for number in hunk.fork
        if pair.fork.code[number] not in pair.mirror.lines
        and not pair.fork.code[number].startswith(("import ", "from "))
        and (len(words(pair.fork.code[number])) >= _FEWEST_TELLING_WORDS or "--" in pair.fork.code[number])
    ]
    if not own:
        return {}
    lineage = context.lineage
    deleted = lineage.history.lines(lineage.upstream_path(pair.path)).deleted
    renamed = dict(zip(lineage.renamed(pair.path, "\n".join(deleted)).split("\n"), deleted.values(), strict=False))
    found: dict[Origin, list[int]] = {}
    for number in own:
        if origin := renamed.get(pair.fork.file.lines[number - 1].strip()):
            found.setdefault(origin, []).append(number)
    return found

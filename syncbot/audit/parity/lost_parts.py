"""Named parts of the mirror's file that are nowhere in the fork."""

from collections.abc import Iterator

from syncbot.audit.parity.comparison import FileComparison
from syncbot.audit.parity.outline import Part
from syncbot.formats.finding import Finding
from syncbot.text.source import words

_CHECK_BY_KIND = {
    "argument": "omitted-argument",
    "option": "omitted-option",
    "section": "omitted-section",
    "table": "omitted-section",
    "dependency": "omitted-dependency",
}
_SHARE_THAT_SURVIVES_A_REWRITE = 0.6
_MOST_LINES_OF_A_POINTER = 8


def lost_parts(files: FileComparison) -> Iterator[Finding]:
    if not files.summary(files.fork).readable:
        return  # Its parts cannot be told, so only its lines are compared.
    ours = {part.key for part in files.fork.parts}
    for part in files.mirror.parts:
        lines = [number for number in part.lines if number in files.mirror.code]
        if part.key in ours or not lines:
            continue
        if part.kind == "argument":
            if _is_lost_argument(files, part):
                yield _finding(files, part, lines)
        elif part.start not in files.settled:
            if _survives(files, part):
                files.settled.add(part.start)
                continue
            files.settled.update(lines[:1] if part.kind == "table" else lines)
            if not files.was_moved(lines):
                yield _finding(files, part, lines)


def _is_lost_argument(files: FileComparison, part: Part) -> bool:
    """The function is there, and no parameter of the fork's own stands in that one's place."""
    if part.start in files.owned:
        return False
    if not any(each.kind == "function" and each.dotted == part.owner for each in files.fork.parts):
        return False
    theirs, ours = (
        [each.name for each in side.parts if each.kind == "argument" and each.owner == part.owner]
        for side in (files.mirror, files.fork)
    )
    position = theirs.index(part.name)
    return position >= len(ours) or ours[position] in theirs


def _survives(files: FileComparison, part: Part) -> bool:
    """It is still in the file under another name or owner, or is imported."""
    theirs = {each.key for each in files.mirror.parts}
    own = [each for each in files.fork.parts if each.key not in theirs and each.kind == part.kind]
    if any(each.name == part.name for each in own):
        return True
    if part.kind in ("option", "table", "dependency"):
        return False
    if part.kind == "section":
        return _section_survives(files, part)
    if not part.owner and _is_imported(files, part.name):
        return True
    if part.kind in ("constant", "field"):
        return False
    body = files.mirror.text(part.lines)
    return any(_mostly_within(body.replace(part.name, ""), files.fork.text(each.lines)) for each in own)


def _section_survives(files: FileComparison, part: Part) -> bool:
    """Its text stayed, or was reworded, under another heading. In a translation, its code blocks stay."""
    if _is_retitled(files, part):
        return True
    body = files.mirror.text(part.lines[1:])
    kept = [line for line in body.split("\n") if line in files.fork.lines]
    nearby = [files.fork.text(hunk.fork) for hunk in files.pair.hunks if not set(hunk.mirror).isdisjoint(part.lines)]
    return _mostly_within(body, "\n".join([*kept, *nearby])) if body else any(nearby)


def _is_retitled(files: FileComparison, part: Part) -> bool:
    changed = {number: hunk for hunk in files.pair.hunks for number in hunk.mirror}
    lines = [number for number in part.lines if number in files.mirror.code]
    theirs = {each.key for each in files.mirror.parts}
    own_headings = {each.start for each in files.fork.parts if each.key not in theirs}
    has_a_heading = part.start in changed and not own_headings.isdisjoint(changed[part.start].fork)
    return has_a_heading and 2 * sum(number not in changed for number in lines) > len(lines)


def _mostly_within(text: str, other: str) -> bool:
    wanted = set(words(text))
    return len(wanted.intersection(words(other))) >= _SHARE_THAT_SURVIVES_A_REWRITE * len(wanted) > 0


def _is_imported(files: FileComparison, name: str) -> bool:
    return any(name in (each.name, each.local_name) for each in files.summary(files.fork).imports)


def _finding(files: FileComparison, part: Part, lines: list[int]) -> Finding:
    files.reported_names.add(part.name.lstrip("-").replace("-", "_"))
    name = part.name if part.kind == "argument" else part.dotted
    detail = f" of `{part.owner}`" if part.kind == "argument" else files.lost_terms(lines, besides=name)
    check = _CHECK_BY_KIND.get(part.kind, "omitted-definition")
    message = f"lacks upstream's {part.kind} `{name}`{detail}"
    return files.finding(
        check,
        lines=lines,
        message=message,
        subject=name,
        severity="note" if _is_expected_to_go(files, part) else "warning",
    )


def _is_expected_to_go(files: FileComparison, part: Part) -> bool:
    """A short section goes with the excluded file that it is about, and a private part with its engine code."""
    if part.kind == "section":
        text = files.mirror.text(part.lines)
        return text.count("\n") < _MOST_LINES_OF_A_POINTER and files.names_an_excluded_file(text)
    is_private = any(name.startswith("_") and not name.endswith("__") for name in part.dotted.split("."))
    if not is_private:
        return files.engine.marks(part.name)
    return files.engine.fills(files.pair.path) or files.engine.marks(files.mirror.text(part.lines))

"""Shows that a join of two sides' Python has the statements that each side meant, and that they are independent."""

import ast
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

from syncbot.merge.resolving.footprints import compared_in, definitions_in
from syncbot.merge.resolving.independence import FileFacts, are_independent
from syncbot.merge.resolving.site import ConflictedFile, Site
from syncbot.merge.resolving.statement_changes import moves_a_statement, shape_with, statement_changes
from syncbot.text import lines
from syncbot.text.conflict_blocks import taking
from syncbot.text.python.outline import lines_of
from syncbot.text.python.parsing import parse_python


def is_sound_python(site: Site, joined: Sequence[str]) -> bool:
    """It must be so with either side of the file's other blocks, as far as the file then parses."""
    surroundings = _surroundings(site)
    try:
        return bool(surroundings) and all(_is_sound_between(site, joined, *each) for each in surroundings)
    except RecursionError:
        return False


def _wholes(file: ConflictedFile) -> dict[str, tuple[str, list[int]]]:
    """The file with one side of every block, and where its top-level statements start."""
    found = {}
    for side in ("ours", "theirs"):
        text = taking(file.segments, side)
        if tree := parse_python(text):
            offsets = [0, *accumulate(map(len, lines.split(text)))]
            found[side] = text, [0, *(offsets[lines_of(each).start - 1] for each in tree.body), len(text)]
    return found


def _surroundings(site: Site) -> set[tuple[str, str]]:
    """The text above and below the block, as far as the top-level statements next to it reach."""
    found = set()
    for side, (text, starts) in site.file.shared(_wholes).items():
        start = len(taking(site.file.segments[: site.index], side))
        end = start + sum(map(len, getattr(site.block, side)))
        first, last = max(bisect_left(starts, start) - 1, 0), min(bisect_right(starts, end), len(starts) - 1)
        found.add((text[starts[first] : start], text[end : starts[last]]))
    return found


def _facts(file: ConflictedFile) -> FileFacts | None:
    trees = [parse_python(file.versions[side]) for side in ("ours", "theirs")]
    return FileFacts(definitions_in(trees), compared_in(trees)) if all(trees) else None


def _is_sound_between(site: Site, joined: Sequence[str], above: str, below: str) -> bool:
    ours, base, theirs, result = (parse_python(above + "".join(each) + below) for each in (*site.block, joined))
    if not (ours and base and theirs and result):
        return False
    mine, others = list(statement_changes(base, ours)), list(statement_changes(base, theirs))
    if not mine or not others or any(one.overlaps(other) for one in mine for other in others):
        return False
    if moves_a_statement(mine) or moves_a_statement(others):
        return False  # what the other side wrote beside it may have to go along
    shape, facts = ast.dump(result), site.file.shared(_facts)
    for firsts, seconds in ((mine, others), (others, mine)):
        if facts and shape_with(base, [*firsts, *seconds]) == shape:
            pairs = (sorted((one, other), key=lambda each: each.position) for one in firsts for other in seconds)
            return all(are_independent(first, second, facts) for first, second in pairs)
    return False

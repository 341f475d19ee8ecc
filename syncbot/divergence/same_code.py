"""Finds the hunks that change no code, alone or together: wrapping a call or moving an import takes several."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from syncbot.divergence.differences import DivergingFile
from syncbot.divergence.edit import Judgement
from syncbot.divergence.proofs.prover import Prover
from syncbot.text.code_lines import code_lines
from syncbot.text.language import COMMENT_LINE
from syncbot.text.lines import Hunk
from syncbot.text.source import SourceFile, words

HunkGroup = tuple[Hunk, ...]

_LONGEST_RUN = 12
_MOST_GROUPS = 200
"""Each try reads the whole file."""
_FEWEST_TOGETHER = 4
_NEAR = 3


def same_code_groups(file: DivergingFile, prover: Prover) -> dict[HunkGroup, Judgement]:
    """Only hunks whose words cancel out are tried: first with their comments, so that a moved one stays one edit."""
    assert file.fork and file.mirror
    found: dict[HunkGroup, Judgement] = {}
    tried: set[HunkGroup] = set()
    taken: set[Hunk] = set()
    for theirs, ours in ((file.theirs.lines, file.ours.lines), (_code(file.mirror), _code(file.fork))):
        balances = {
            hunk: _weight(ours[hunk.new_start : hunk.new_end]) - _weight(theirs[hunk.start : hunk.end])
            for hunk in file.hunks
            if hunk not in taken
        }
        plain = [hunk for hunk, balance in balances.items() if not balance and _is_closed(file, hunk)]
        if theirs is file.theirs.lines and (laid_out := _laid_out_anew(plain, prover)) and (layout := prover.judge(())):
            found |= {(hunk,): layout for hunk in laid_out}
            taken.update(laid_out)
        tries = 0
        for group in _balanced(balances):
            if group not in tried and taken.isdisjoint(group) and (len(group) == 1 or tries < _MOST_GROUPS):
                tried.add(group)
                tries += len(group) > 1
                if judgement := prover.judge(group):
                    found[group] = judgement
                    taken.update(group)
    own = [hunk for hunk in file.hunks if hunk not in taken]
    own += [hunk for group, judgement in found.items() if judgement.kind == "own-comment" for hunk in group]
    return {group: _minding_neighbours(file, group, judgement, own) for group, judgement in found.items()}


def _laid_out_anew(hunks: Sequence[Hunk], prover: Prover) -> Sequence[Hunk]:
    """A formatter leaves hundreds in one file. They are tried together, and by halves only if that fails."""
    if len(hunks) < _FEWEST_TOGETHER:
        return []
    if prover.judge(hunks) == prover.judge(()):
        return hunks
    half = len(hunks) // 2
    return [*_laid_out_anew(hunks[:half], prover), *_laid_out_anew(hunks[half:], prover)]


def _is_closed(file: DivergingFile, hunk: Hunk) -> bool:
    """Whether the lines around a hunk read the same with either side of it."""

    def edges(text_lines: Sequence[str]) -> tuple[object, ...]:
        text = "".join(text_lines)
        depth = sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))
        indent = re.match(r"[ \t]*", text.lstrip("\n"))
        return depth, text.count('"""') % 2, text.count("'''") % 2, text.endswith("\\\n"), indent and indent[0]

    return edges(file.fork_lines([hunk])) == edges(file.mirror_lines([hunk]))


def _code(file: SourceFile) -> list[str]:
    if file.language == "text":
        return ["" if COMMENT_LINE.match(line) else line for line in file.lines]
    return code_lines(file)


def _weight(text_lines: Sequence[str]) -> int:
    """Equal for the same words in any order."""
    return sum(hash(word) for line in text_lines for word in words(line))


def _balanced(balances: dict[Hunk, int]) -> Iterator[HunkGroup]:
    hunks = list(balances)
    for size in range(1, _LONGEST_RUN + 1):
        runs = (tuple(hunks[start : start + size]) for start in range(len(hunks) - size + 1))
        yield from (run for run in runs if sum(map(balances.__getitem__, run)) == 0)
        if size == 2:
            yield from (pair for pair in combinations(hunks, 2) if 0 != balances[pair[0]] == -balances[pair[1]])


def _minding_neighbours(file: DivergingFile, group: HunkGroup, judgement: Judgement, own: Sequence[Hunk]) -> Judgement:
    """A comment that was dropped beside the fork's own work may be untrue of that."""
    is_dropped = len(words("".join(file.fork_lines(group)))) < len(words("".join(file.mirror_lines(group))))
    is_near = any(
        other.start - _NEAR <= hunk.end and hunk.start <= other.end + _NEAR for hunk in group for other in own
    )
    return (
        judgement._replace(kind="own-comment") if judgement.kind == "comment" and is_dropped and is_near else judgement
    )

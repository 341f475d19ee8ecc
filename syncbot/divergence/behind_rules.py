"""Finds the lines that the fork has from an earlier translation, and that today's rules write otherwise."""

import re
from collections.abc import Sequence

from syncbot.divergence.differences import DivergingFile
from syncbot.divergence.edit import Judgement
from syncbot.divergence.file_lines import FileLines
from syncbot.fork.state import ForkState
from syncbot.merge.catch_up import catch_up
from syncbot.text import lines
from syncbot.text.lines import Hunk
from syncbot.text.wording import first_few
from syncbot.translate.mirror import Mirror, translate_files
from syncbot.translate.translator import Translator

_RULES_NAMED = 3
_NAME = re.compile(r"(?<![\w-])[A-Za-z0-9]*_\w+")


class BehindTheRules:
    """The fork has what word substitution, or the rules of the last sync, wrote. Today's rules write something else."""

    def __init__(self, state: ForkState, files: Sequence[DivergingFile]) -> None:
        self._mirror: Mirror = state.mirror
        fork = state.fork
        recorded = fork.rules_of_last_sync()
        earlier = [None, recorded] if recorded else [None]
        sources = [file.source for file in files if file.source and file.hunks]
        self._earlier = [
            translate_files(self._mirror.upstream, Translator(rules), sources, "Translating")
            for rules in map(fork.rules.followed_since, earlier)
            if rules.digest != fork.rules.digest
        ]

    def find(self, file: DivergingFile, hunks: Sequence[Hunk]) -> dict[Hunk, Judgement]:
        found: dict[Hunk, Judgement] = {}
        if not (hunks and file.source and file.fork and file.mirror):
            return found
        now, rules = self._mirror.translation(file.mirror.path), self._mirror.translator.rules
        for was in (each[file.source] for each in self._earlier if file.source in each):
            caught_up = catch_up(file.path, file.fork.data, was, now, rules, adopted=True)
            left = lines.hunks(file.theirs.lines, FileLines(caught_up.ours).lines) if caught_up.firings else hunks
            for hunk in hunks:
                if not any(other.start <= hunk.end and hunk.start <= other.end for other in left):
                    start, end = file.upstream_span(hunk)
                    near = (each for each in caught_up.firings if each.line <= end + 1 and start <= each.last_line)
                    acting = (
                        each.rule for each in near if (rule := rules.get(each.rule)) and not rule.is_plain_renaming()
                    )
                    names = first_few(dict.fromkeys(acting), _RULES_NAMED)
                    found[hunk] = Judgement(
                        "rule", remark=f"Today's rules write this otherwise{f': {names}' if names else ''}."
                    )
        return _without_half_renames(file, found)


def _without_half_renames(file: DivergingFile, found: dict[Hunk, Judgement]) -> dict[Hunk, Judgement]:
    """A name stays if the fork would go on using it in an edit of its own."""
    if file.fork is None or file.fork.language not in ("python", "shell"):
        return found
    upstreams = set(_NAME.findall("".join(file.theirs.lines)))
    while True:
        staying = set(_NAME.findall(file.text_without(found))) - upstreams
        whole = {
            hunk: each
            for hunk, each in found.items()
            if staying.isdisjoint(_NAME.findall("".join(file.fork_lines([hunk]))))
        }
        if len(whole) == len(found):
            return whole
        found = whole

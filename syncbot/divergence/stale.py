"""Finds stale copies: the fork has what upstream had before a commit, and nothing shows that this is a choice."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from syncbot.divergence.differences import Differences, DivergingFile
from syncbot.divergence.edit import Judgement
from syncbot.divergence.upstream_past import EarlierText, UpstreamPast
from syncbot.fork.state import ForkState
from syncbot.git.diffs import FileDiff
from syncbot.git.history import read_commits
from syncbot.git.line_history import COMMITS_READ
from syncbot.learn.pairing import telling
from syncbot.ledgers.history import History
from syncbot.system.cache import Cache
from syncbot.system.encoding import decode, encode
from syncbot.text.lines import Hunk
from syncbot.text.wording import printable
from syncbot.translate.translator import Translator


class StaleCopies:
    def __init__(self, state: ForkState, differences: Differences, past: UpstreamPast) -> None:
        self._state = state
        self._past = past
        self._lineage = differences.context.lineage
        self._diverging = {file.source.upstream_path: file for file in differences.files if file.source}
        self._unique_lines = cache(self._read_unique_lines)
        self._head = differences.head

    def find(self, file: DivergingFile, hunks: Sequence[Hunk]) -> dict[Hunk, Judgement]:
        found: dict[Hunk, Judgement] = {}
        if not hunks or file.source is None:
            return found
        path, past, source = file.source.upstream_path, self._past.of(file), self._past.source_lines(file)
        untranslated = [each.line - 1 for each in file.translation.firings if each.action == "held"]
        for hunk in hunks:
            ours, (start, end) = file.fork_lines([hunk]), file.upstream_span(hunk)
            if "".join(ours).split() == "".join(file.mirror_lines([hunk])).split():
                continue  # another indentation goes with the edit that caused it
            copies = (each for each in past.earlier_texts((start, end)) if self._is_copy(path, ours, each.lines))
            concerned = _telling([*ours, *file.mirror_lines([hunk]), *source[start:end]])
            if (
                not concerned
                or any(start <= line < end for line in untranslated)
                or not (earlier := next(copies, None))
            ):
                continue
            if not (self._was_chosen(file.path, path, concerned, earlier) or self._has_the_commit(path, earlier)):
                commit = earlier.event.commit
                remark = f'The fork lacks upstream\'s {commit.label} "{printable(commit.title)}" here.'
                found[hunk] = Judgement("stale", remark=remark)
        return found

    def _is_copy(self, path: str, ours: Sequence[str], earlier: Sequence[str]) -> bool:
        own, old = ("".join(side).split() for side in (ours, earlier))
        if _indent(ours) != _indent(earlier):
            return False
        if own == old:
            return True
        if not own or len(own) != len(old) or 4 * sum(map(str.__eq__, own, old)) < len(own) - 3:
            return False
        text = encode("".join(earlier))
        return any(decode(each.translate(path, text).data).split() == own for each in self._translators)

    @cached_property
    def _translators(self) -> tuple[Translator, Translator]:
        return Translator(self._state.fork.rules.names_only()), self._state.mirror.translator

    def _was_chosen(self, path: str, upstream_path: str, concerned: set[str], earlier: EarlierText) -> bool:
        """A decision names the commit, a sync dropped these lines, or a commit of the fork removed them."""
        if self._state.taken.decision(earlier.event.commit):
            return True
        for sync in self._state.ledgers.read(History).syncs:
            for each in (each for each in sync.dropped if (each.path, each.side) == (path, "upstream")):
                if each.count != len(each.lines) or concerned & _telling(line[1:] for line in each.lines):
                    return True
        return any(concerned & self._removed_by_the_fork.get(each, set()) for each in (path, upstream_path))

    @cached_property
    def _removed_by_the_fork(self) -> dict[str, set[str]]:
        """By path. The fork may share upstream's history, whose commits are not its own."""
        fork, stored = self._state.fork, Cache("history")
        commits = read_commits(
            fork.git, self._head, detail="lines", limit=COMMITS_READ, follow_renames=True, cache=stored
        )
        own = fork.upstream.git.missing(commit.id for commit in commits)
        removed: dict[str, set[str]] = defaultdict(set)
        for diff in (diff for commit in commits if commit.id in own for diff in commit.files if diff.new):
            removed[diff.path] |= removed[diff.old_path] if diff.is_rename else set()
            removed[diff.path] |= _telling(diff.removed) - _telling(diff.added)
        return removed

    def _has_the_commit(self, path: str, earlier: EarlierText) -> bool:
        """The fork has another part of it in this file. Or it has most of it, and this file is not simply old."""
        commit, diff = earlier.event
        has, _ = self._unique_lines(path)
        if has & _brought(diff):
            return True
        if not any(has & _brought(later) for _, later in earlier.since):
            return False
        sides = [(_brought(each), *self._unique_lines(path if each is diff else each.path)) for each in commit.files]
        return sum(len(brought & taken) - len(brought & lacking) for brought, taken, lacking in sides) > 0

    def _read_unique_lines(self, path: str) -> tuple[set[str], set[str]]:
        """Of the lines that upstream's file has once, those that the fork has and those that it lacks."""
        original, file = self._lineage.originals.get(path), self._diverging.get(path)
        text_lines = [line.strip() for line in original.lines] if original else []
        unique = {line for line, number in Counter(text_lines).items() if number == 1}
        if (file and not file.fork) or not self._lineage.is_carried(self._lineage.fork_path(path)):
            return set(), unique
        spans = map(file.upstream_span, file.hunks) if file else ()
        edited = {line for start, end in spans for line in text_lines[start:end]}
        return unique - edited, unique & edited


def _indent(text_lines: Sequence[str]) -> list[int]:
    return [len(line) - len(line.lstrip()) for line in text_lines if line.strip()][:1]


def _brought(diff: FileDiff) -> set[str]:
    return _telling(diff.added) - _telling(diff.removed)


def _telling(text_lines: Iterable[str]) -> set[str]:
    return set(telling(map(str.strip, text_lines)))

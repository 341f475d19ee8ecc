"""Runs the real merge away from the work tree, and compares each file with the maintainers'."""

import difflib
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from syncbot.fork.merge_report import FileResult
from syncbot.fork.repository import Fork
from syncbot.merge.plan import plan_at
from syncbot.merge.resolvers import REMEMBERED
from syncbot.replay.past import PastSync
from syncbot.replay.report import FileScore, LostLine, Replay, Totals
from syncbot.replay.tally import tally_rules
from syncbot.replay.versions import UpstreamLines, Version, read_versions, version_lines
from syncbot.text import lines
from syncbot.text.language import language_of
from syncbot.text.python.parsing import is_same_code
from syncbot.text.syntax_faults import is_well_formed
from syncbot.translate.mirror import Mirror


def replay(fork: Fork, sync: PastSync, without: Collection[str] = (), with_diffs: bool = False) -> Replay:
    """Remembered resolutions are left out, since they are the very answers that the merge is scored against."""
    with fork.git.scratch() as git:
        plan = plan_at(fork, git, sync.before, sync.span, sync.earlier, [*without, REMEMBERED])
        paths = {path for file in plan.report.files for path in (file.path, file.renamed_from) if path}
        before, merged, committed = (
            read_versions(git, tree, paths) for tree in (plan.before, plan.after, git.tree(sync.after))
        )
    mirror = Mirror(fork.upstream.git, sync.span.old, fork.rules)
    old, new = UpstreamLines(mirror, paths), UpstreamLines(mirror.at(sync.span.new), paths)
    scorer = _Scorer(old, new, before, merged, committed)
    # A file that is held back, and that the fork never had, would be exact for nothing.
    results = [file for file in plan.report.files if not file.held or file.path in before.keys() | committed.keys()]
    files = [scorer.score(result, with_diffs) for result in results]
    return Replay(
        old=sync.span.old,
        new=sync.span.new,
        before=sync.before,
        after=sync.after,
        source=sync.source,
        totals=_totals(files),
        files=files,
        rules=tally_rules(plan.report.files, old, new, merged, committed),
    )


def _totals(files: list[FileScore]) -> Totals:
    statuses = [file.status for file in files]
    return Totals(
        files=len(files),
        exact=statuses.count("exact"),
        differs=statuses.count("differs"),
        conflict=statuses.count("conflict"),
        blocks=sum(file.conflicts for file in files),
        lost=sum(len(file.lost) for file in files),
        unparsable=sum(file.is_unparsable for file in files),
    )


@dataclass
class _Scorer:
    old: UpstreamLines
    new: UpstreamLines
    before: dict[str, Version]
    merged: dict[str, Version]
    committed: dict[str, Version]

    def score(self, result: FileResult, with_diff: bool) -> FileScore:
        path = result.path
        merged, committed = self.merged.get(path), self.committed.get(path)
        resolvers = sorted({resolution.resolver for resolution in result.resolutions})
        score = FileScore(path=path, status="conflict", resolvers=resolvers, held=result.held)
        score.lost = list(self._lost(path, result.renamed_from or path))
        if result.status == "conflict":
            score.conflicts = len(result.conflicts)
            return score
        score.is_identical = merged == committed
        score.status = "exact" if score.is_identical or _is_equivalent(path, merged, committed) else "differs"
        score.is_unparsable = not score.is_identical and _parses(path, committed) and not _parses(path, merged)
        if with_diff and score.status == "differs":
            score.diff = _diff(path, merged, committed)
        return score

    def _lost(self, path: str, earlier_path: str) -> Iterator[LostLine]:
        """A line that a name rule touches counts only as translated: a better rule than the maintainers' loses none."""
        committed = self.committed.get(path)
        if committed is None or committed.text is None:
            return
        base = self.old.translated(earlier_path) | self.old.renamed(earlier_path)
        from_fork = version_lines(self.before, earlier_path) - base
        nameless = self.new.renamed(path) & set(self.new.original(path))
        from_upstream = (self.new.translated(path) | nameless) - base
        missing = (from_fork | from_upstream) - version_lines(self.merged, path)
        for number, line in enumerate(map(str.strip, committed.text.split("\n")), 1):
            if line in missing:
                missing.remove(line)
                yield LostLine(number, line, "fork" if line in from_fork else "upstream")


def _is_equivalent(path: str, merged: Version | None, committed: Version | None) -> bool:
    """Python by its syntax tree; other text apart from blank lines and the spaces that end a line."""
    if merged is None or committed is None or merged.text is None or committed.text is None:
        return False
    if merged.entry.mode != committed.entry.mode:
        return False
    is_same = is_same_code(merged.text, committed.text) if language_of(path, committed.text) == "python" else None
    return _significant(merged.text) == _significant(committed.text) if is_same is None else is_same


def _significant(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def _parses(path: str, version: Version | None) -> bool:
    return version is None or version.text is None or is_well_formed(language_of(path, version.text), version.text)


def _diff(path: str, merged: Version | None, committed: Version | None) -> str:
    sides = {"merged": merged, "committed": committed}
    names = [f"{side}/{path} ({version.entry.mode})" if version else "/dev/null" for side, version in sides.items()]
    first, second = (lines.split(version.text or "") if version else [] for version in (merged, committed))
    body = list(difflib.unified_diff(first, second, names[0], names[1])) or [f"--- {names[0]}\n", f"+++ {names[1]}\n"]
    return "".join(line if line.endswith("\n") else f"{line}\n" for line in body)

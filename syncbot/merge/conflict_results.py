"""Gives each conflict that is left its explanation and its suggestion, on another core while the fast checks run."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from syncbot.audit.merge_checks import MergeChecker
from syncbot.fork.merge_report import FileResult, MergeReport
from syncbot.git.blob_store import BlobStore
from syncbot.git.ort import Merged
from syncbot.merge.explanations import Explainer
from syncbot.merge.suggestions import TriedRound, add_suggestions, try_suggestions
from syncbot.system.parallel import beside

_Described = tuple[list[FileResult], list[TriedRound]]


class ConflictReporter:
    """Without a checker there are no suggestions."""

    def __init__(self, explainer: Explainer, store: BlobStore, checker: MergeChecker | None) -> None:
        self._explainer, self._store, self._checker = explainer, store, checker
        self._early: _Described = [], []
        self._then = Merged({}, {})

    @contextmanager
    def begun(self, files: Sequence[FileResult], merged: Merged) -> Iterator[None]:
        """Describes the conflicts as they are now, while the `with` block runs. That may change `merged`."""
        conflicted = [file for file in files if file.status == "conflict"]
        if not conflicted:
            yield
            return
        if self._checker:
            self._checker.prepare(merged.tree)
        self._then = then = Merged(dict(merged.tree), copy.deepcopy(merged.unmerged))
        with beside(lambda: self._describe(conflicted, then)) as result:
            yield
            self._early = result()

    def finish(self, report: MergeReport, merged: Merged) -> None:
        """Changes the report's conflicts. Those that are new since `begun`, or have changed, are described now."""
        early = {file.path: file.conflicts for file in self._early[0]}
        same, others = [], []
        for file in report.having("conflict"):
            if self._then.unmerged.get(file.path) == merged.unmerged[file.path]:
                file.conflicts = early[file.path]
                same.append(file)
            else:
                others.append(file)
        add_suggestions(same, self._early[1], report.findings)
        add_suggestions(*self._describe(others, merged), report.findings)

    def _describe(self, files: list[FileResult], merged: Merged) -> _Described:
        self._explainer.explain(files, merged)
        paths = [file.path for file in files]
        return files, list(try_suggestions(paths, merged, self._store, self._checker)) if self._checker else []

"""Accounts for every path of a merge: what happened to it, and why."""

from collections.abc import Iterator

from syncbot.fork.merge_report import Cause, FileResult, FileStatus, Notice, Resolution
from syncbot.git.blob_store import BlobStore
from syncbot.git.history import Commit
from syncbot.git.ort import Merged
from syncbot.git.renames import renames_between
from syncbot.git.runner import SUBMODULE, TreeEntry
from syncbot.merge.notices import notices_of, upstream_notices, worth_a_look
from syncbot.merge.sides import Sides, TreeEntries
from syncbot.translate.mirror import Mirror

_HELD = {"excluded": "excluded", "owned": "owned by the fork", "patch": "an engine patch", "dropped": "dropped"}
_UNCLEAR = {
    "own": "A section that the fork owns was not found, or upstream added or removed one. All was merged.",
    "release": "A release stamp or the changelog's head could not be told for certain, so it was merged as text.",
}
_UNSAFE = "its path or link leads outside the work tree, or into .git or .syncbot"


class FileReporter:
    def __init__(
        self, store: BlobStore, fork: TreeEntries, sides: Sides, merged: Merged, old: Mirror, new: Mirror
    ) -> None:
        self._store = store
        self._fork = fork
        self._sides = sides
        self._merged = merged
        self._old = old
        self._new = new
        self._rules = new.translator.rules
        renames = renames_between(store, sides.base, sides.theirs)
        self._renames = {path: was for path, was in renames.items() if was in fork} | sides.moved

    def files(self, commits: list[Commit], resolutions: dict[str, list[Resolution]]) -> list[FileResult]:
        sides, tree = self._sides, self._merged.tree
        touched = {path for path in self._fork.keys() | tree.keys() if self._fork.get(path) != tree.get(path)}
        renamed_away = {old for new, old in self._renames.items() if new in tree and old not in tree}
        paths = (touched | sides.changed.keys()) - renamed_away | self._merged.unmerged.keys() | resolutions.keys()
        labels: dict[str, list[str]] = {}
        for commit in commits:
            for upstream_path in commit.paths:
                labels.setdefault(upstream_path, []).append(commit.label)
        return [self._file(path, labels, resolutions.get(path, [])) for path in sorted(paths)]

    def _file(self, path: str, labels: dict[str, list[str]], resolutions: list[Resolution]) -> FileResult:
        sides = self._sides
        file = sides.changed.get(path) or self._new.files.get(path)
        causes: list[Cause] = ["upstream"] if path in sides.changed or path not in sides.by_rules else []
        causes += ["rules"] if path in sides.by_rules else []
        causes = ["runtime"] if path in sides.by_runtime else causes
        result = FileResult(path=path, status=self._status(path, resolutions), causes=causes, resolutions=resolutions)
        result.renamed_from = self._renames.get(path)
        result.rules = sorted({firing.rule for firing in sides.by_rules.get(path, ())})
        if file:
            result.upstream_path = file.upstream_path
            result.upstream_commits = labels.get(file.upstream_path, [])
        if file and file.treatment == "unsafe":
            result.held = _UNSAFE
        elif holders := sides.held_in_part.get(path):
            result.rules += dict.fromkeys(rule.id for rule in holders)
            result.is_bookkeeping = all(rule.is_bookkeeping for rule in holders)
            part = "release bookkeeping" if result.is_bookkeeping else "a section owned by the fork"
            result.held = f"{part}: {holders[0].reason}"
        elif file and (rule := self._rules.get(file.rule or "")):
            result.rules.append(rule.id)
            kind = _HELD.get(file.treatment)
            result.held = f"{kind}: {rule.reason}" if kind else None
        if result.held and result.status == "unchanged":
            result.status = "held"
        return result

    def _status(self, path: str, resolutions: list[Resolution]) -> FileStatus:
        before, after = self._fork.get(path), self._merged.tree.get(path)
        if path in self._merged.unmerged:
            return "conflict"
        if resolutions:
            return "resolved"
        if before == after:
            return "unchanged"
        if before is None:
            return "renamed" if path in self._renames else "added"
        return "deleted" if after is None else "merged"

    def _content(self, entry: TreeEntry | None) -> bytes:
        return self._store.read(entry) if entry and entry.is_file else b""

    def _is_translated_away(self, path: str) -> bool:
        sides = self._sides
        is_edited = path in self._old.files and self._old.files[path].source != self._new.files[path].source
        is_merged = (
            path in sides.theirs and path not in sides.held_in_part and sides.changed[path].treatment == "carried"
        )
        return is_edited and is_merged and sides.base.get(path) == sides.theirs[path]

    def notices(self, files: list[FileResult]) -> Iterator[Notice]:
        old, new, tree = self._old, self._new, self._merged.tree
        carried = [path for path, file in self._sides.changed.items() if file.treatment in ("carried", "theirs")]
        carried = [path for path in carried if path in new.files and new.files[path].source.mode != SUBMODULE]
        noted = {path for path in carried if worth_a_look(new.translation(path))}
        mirrored = (mirror.files[path] for mirror in (old, new) for path in noted if path in mirror.files)
        sources = new.upstream.blobs(file.source.oid for file in mirrored)
        self._store.load(tree.get(path) for path in noted | self._sides.by_rules.keys())
        for path in carried:
            result = self._content(tree.get(path) if path in noted else None)
            for notice in upstream_notices(path, old, new, sources, result):
                is_held_back = path in self._sides.held_in_part and notice.text and notice.line is None
                if not is_held_back:
                    yield notice
            if self._is_translated_away(path):
                reason = "Upstream changed only what the rules drop or fold, so nothing of that reaches the fork."
                yield Notice(action="note", path=path, reason=reason)
        for path, rules in self._sides.unclear_parts.items():
            for rule in rules:
                yield Notice(action="review", path=path, rule=rule.id, reason=_UNCLEAR[rule.kind])
        for path, reason in self._sides.to_review.items():
            yield Notice(action="review", path=path, reason=reason)
        for path, firings in self._sides.by_rules.items():
            if firings and path in tree:
                yield from notices_of(path, firings, old.translation(path), self._content(tree[path]), self._rules)
        for file in files:
            is_foreign = file.path not in old.files and file.path not in new.files
            if is_foreign and "runtime" not in file.causes and file.status in ("merged", "resolved"):
                reason = (
                    "Upstream has no such file. Git took it for a renamed one, and merged that file's changes here."
                )
                yield Notice(action="review", path=file.path, reason=reason)

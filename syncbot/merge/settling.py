"""Merges, lets the resolvers settle what they can, and takes back any resolution that fails the checks."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from syncbot.audit.merge_checks import MergeChecker
from syncbot.fork.merge_report import Notice, Resolution
from syncbot.fork.repository import Fork
from syncbot.formats.finding import Finding
from syncbot.git.attributes import marker_sizes
from syncbot.git.blob_store import BlobStore
from syncbot.git.history import Commit
from syncbot.git.ort import BASE, OURS, THEIRS, Merged, Unmerged, merge_trees
from syncbot.ledgers.history import DroppedChanges
from syncbot.merge.accounting.clean_merges import sources_of, turn_losses_into_conflicts
from syncbot.merge.accounting.dropped import dropped_lines
from syncbot.merge.accounting.gate import GateVerdict, Sources, faults_of, unseen_change, with_answers
from syncbot.merge.accounting.versions import MergeVersions, Unaccounted
from syncbot.merge.answering import BlockAnswers, answer_blocks, answer_files
from syncbot.merge.formatter import reformat_mirrors
from syncbot.merge.memory import Memory, Recalled
from syncbot.merge.resolvers import REMEMBERED, formatting
from syncbot.merge.resolving.earlier_versions import EarlierVersions
from syncbot.merge.resolving.resolver import Answer, WholeFile
from syncbot.merge.resolving.site import ConflictedFile
from syncbot.merge.sides import Sides
from syncbot.system.encoding import decode, encode
from syncbot.text import conflict_blocks
from syncbot.text.conflict_blocks import Labels, Segment
from syncbot.text.language import language_of_bytes
from syncbot.text.wording import printable
from syncbot.translate.mirror import Mirror

_DELETION = {"modify/delete"}


def merge_sides(store: BlobStore, sides: Sides, labels: Labels) -> Merged:
    """Git's result, with a conflict wherever it lost a change."""
    merged = merge_trees(store, store.write_trees(sides.base, sides.ours, sides.theirs), labels)
    # Git sees an edit wherever the fork differs from the base. A file that it never edited goes with upstream's.
    for path in sides.unedited & merged.unmerged.keys():
        if path not in sides.theirs and merged.unmerged[path].messages.keys() == {"modify/delete"}:
            del merged.unmerged[path], merged.tree[path]
    turn_losses_into_conflicts(store, sides, merged, labels)
    return merged


class Settler:
    def __init__(
        self,
        fork: Fork,
        store: BlobStore,
        sides: Sides,
        mirrors: tuple[Mirror, Mirror],
        commits: Sequence[Commit],
        labels: Labels,
        resolvers: Collection[str],
    ) -> None:
        self._fork = fork
        self._store = store
        self._sides = sides
        self._old, self._new = mirrors
        self._earlier_versions = EarlierVersions(self._new, commits)
        self._labels = labels
        self._resolvers = resolvers
        self._marker_sizes: dict[str, int] = {}
        self._raw = Merged({}, {})
        """Git's result, before any resolver."""
        self.resolutions: dict[str, list[Resolution]] = {}
        self.notices: list[Notice] = []
        self._dropped: dict[str, list[DroppedChanges]] = {}

    def sources(self, path: str) -> tuple[str, str]:
        old, new = (mirror.files[path].source.oid if path in mirror.files else "" for mirror in (self._old, self._new))
        return old, new

    def dropped(self) -> list[DroppedChanges]:
        by_resolvers = (each for path in sorted(self.resolutions) for each in self._dropped.get(path, ()))
        return [*by_resolvers, *self._sides.dropped]

    def merge(self) -> Merged:
        """So far a resolver's answer need only pass the accounting and parse."""
        raw = self._raw = self._merge_trees()
        merged = self._with_formatted_mirrors(raw) if formatting.RESOLVER.name in self._resolvers else raw
        merged = Merged(dict(merged.tree), dict(merged.unmerged))
        if REMEMBERED in self._resolvers and merged.unmerged:
            self._recall(merged)
        self._earlier_versions.prepare(path for path, conflict in merged.unmerged.items() if conflict.blocks)
        self._resolve_all(merged)
        return merged

    def check(self, merged: Merged, checker: MergeChecker) -> list[Finding]:
        """Changes `merged` where a resolver's answer fails."""
        raw, findings = self._raw, checker.findings(merged.tree)
        failed = self._faults_of_resolvers(checker, raw, merged, findings)
        for path in sorted(failed):
            names = ", ".join(dict.fromkeys(resolution.resolver for resolution in self.resolutions.pop(path)))
            merged.tree[path], merged.unmerged[path] = raw.tree[path], raw.unmerged[path]
            reason = "A resolver's result failed a check, so the conflict stays."
            self.notices.append(
                Notice(action="note", path=path, reason=reason, detail=f"{names}: {failed[path].message}")
            )
        return [finding for finding in findings if not merged.unmerged.get(finding.path, Unmerged()).blocks]

    def _faults_of_resolvers(
        self, checker: MergeChecker, raw: Merged, merged: Merged, found: list[Finding]
    ) -> dict[str, Finding]:
        """An error in each settled file, unless either side of its blocks has that too. A person's answer stays."""
        settled = {path for path, each in self.resolutions.items() if each[-1].resolver != REMEMBERED}
        errors = [each for each in found if each.severity == "error" and each.path in settled]
        failed = {each.path: each for each in errors if not raw.unmerged[each.path].blocks}
        for side in ("ours", "theirs"):
            doubted = [each for each in errors if each.path not in failed]
            texts = {each.path: conflict_blocks.taking(raw.unmerged[each.path].segments, side) for each in doubted}
            taken = {path: self._store.add(raw.tree[path].mode, encode(text)) for path, text in texts.items()}
            anyway = checker.found_again(merged.tree | taken, doubted) if taken else []
            new = Counter(map(_identity, doubted)) - Counter(map(_identity, anyway))
            failed |= {each.path: each for each in doubted if _identity(each) in new}
        return failed

    def _merge_trees(self) -> Merged:
        merged = merge_sides(self._store, self._sides, self._labels)
        sizes = self._marker_sizes = marker_sizes(self._fork.git, merged.unmerged)
        for path, conflict in merged.unmerged.items():
            if conflict.blocks:
                self._write(merged, path, conflict_blocks.render(conflict.segments, self._labels, sizes[path]))
        return merged

    def _write(self, merged: Merged, path: str, text: str) -> None:
        merged.tree[path] = self._store.add(merged.tree[path].mode, encode(text))

    def _with_formatted_mirrors(self, raw: Merged) -> Merged:
        paths = reformat_mirrors(self._fork, self._store, self._sides, raw, self.notices)
        if not paths:
            return raw
        merged = self._merge_trees()
        for path in paths:
            settled = len(raw.unmerged[path].blocks) - len(merged.unmerged.get(path, Unmerged()).blocks)
            if settled > 0:
                self.resolutions[path] = [Resolution(resolver=formatting.RESOLVER.name)] * settled
        return merged

    def _recall(self, merged: Merged) -> None:
        memory = Memory(self._fork.git)
        for path, conflict in list(merged.unmerged.items()):
            recalled = memory.recall(self._store, path, conflict.stages, self.sources(path))
            if recalled is None or not self._may_stand(path, conflict, recalled):
                continue
            del merged.unmerged[path]
            merged.tree.pop(path, None)
            if recalled.entry:
                merged.tree[path] = recalled.entry
            self.resolutions.setdefault(path, []).append(
                Resolution(resolver=REMEMBERED, reason=recalled.reason or None)
            )

    def _may_stand(self, path: str, conflict: Unmerged, recalled: Recalled) -> bool:
        """Lists what a remembered answer drops, or else says why it is not used."""
        reason = printable(recalled.reason) or "It was resolved so in an earlier merge."
        if recalled.entry is None or not conflict.blocks:
            if recalled.entry != conflict.stages.get(THEIRS):
                whole = DroppedChanges(
                    path=printable(path), side="upstream", by=REMEMBERED, reason=reason, count=0, lines=[]
                )
                self._dropped[path] = [whole]
            return True
        sources, result = sources_of(self._store, conflict.stages), decode(self._store.read(recalled.entry))
        now, then = MergeVersions(*sources, result), MergeVersions(sources.base, *recalled.then)
        if lost := unseen_change(
            path, now, then, conflict.segments, is_upstream_the_same=recalled.is_upstream_the_same
        ):
            self._refuse(path, REMEMBERED, lost)
            return False
        faults = faults_of(path, sources, result)
        self._dropped[path] = list(dropped_lines(path, faults, by=REMEMBERED, reason=reason, base=sources.base))
        return True

    def _refuse(self, path: str, resolver: str, lost: Unaccounted) -> None:
        reason = "A resolver's answer would lose a change, so the conflict stays."
        self.notices.append(Notice(action="note", path=path, reason=reason, detail=f"{resolver}: {lost}"))

    def _resolve_all(self, merged: Merged) -> None:
        rules, with_blocks, whole = self._new.translator.rules, [], []
        for path, conflict in merged.unmerged.items():
            if conflict.blocks and BASE in conflict.stages and not conflict.messages:
                sources = sources_of(self._store, conflict.stages)
                versions = sources._asdict()
                with_blocks.append(
                    (ConflictedFile(path, conflict.segments, rules, self._earlier_versions, versions), sources)
                )
            elif file := self._whole_file(path, conflict):
                whole.append(file)
        for (each, sources), answered in zip(with_blocks, answer_blocks(with_blocks, self._resolvers), strict=True):
            self._resolve(merged, each.path, sources, answered)
        for file, answer in zip(whole, answer_files(whole, self._resolvers), strict=True):
            if answer:
                self._take_theirs(merged, file.path, *answer)

    def _resolve(self, merged: Merged, path: str, sources: Sources, answered: BlockAnswers) -> None:
        conflict, (names, refused, answers, verdict, may_stand) = merged.unmerged[path], answered
        for index, lost in refused.items():
            self._refuse(path, names[index], lost)
        for lost in verdict.elsewhere[:1]:
            reason = "Outside the conflicts, git's merge does not have every change of both sides."
            self.notices.append(Notice(action="review", path=path, reason=reason, detail=str(lost)))
        if not may_stand:
            return
        segments = with_answers(conflict.segments, answers)
        text = conflict_blocks.render(segments, self._labels, self._marker_sizes[path])
        if not conflict.segments[-1] and len(conflict.segments) - 2 in answers and not _has_a_last_newline(sources):
            text = text.removesuffix("\n").removesuffix("\r")  # git ends each block's last line
        self._write(merged, path, text)
        if len(segments) == 1:
            del merged.unmerged[path]
        else:
            merged.unmerged[path] = replace(conflict, segments=segments)
        self._record(path, conflict.segments, names, answers, verdict)

    def _whole_file(self, path: str, conflict: Unmerged) -> WholeFile | None:
        """A text file that one side deleted or both added, where neither its mode nor its path is in question."""
        entries = conflict.stages.values()
        if len(entries) != 2 or len({entry.mode for entry in entries}) > 1 or conflict.messages.keys() - _DELETION:
            return None
        if not all(entry.is_file and language_of_bytes(path, self._store.read(entry)) != "binary" for entry in entries):
            return None
        texts = {stage: decode(self._store.read(entry)) for stage, entry in conflict.stages.items()}
        source = self.sources(path)[0] if THEIRS not in texts else ""
        original = self._old.upstream.blobs([source]).get(source) if source else None
        untranslated = None if original is None else decode(original)
        ours, base, theirs = map(texts.get, (OURS, BASE, THEIRS))
        return WholeFile(path, self._new.translator.rules, ours, base, theirs, untranslated)

    def _take_theirs(self, merged: Merged, path: str, resolver: str, why: str) -> None:
        theirs = merged.unmerged.pop(path).stages.get(THEIRS)
        del merged.tree[path]
        merged.tree.update({path: theirs} if theirs else {})
        self.resolutions[path] = [Resolution(resolver=resolver)]
        self._dropped[path] = [
            DroppedChanges(path=printable(path), side="fork", by=resolver, reason=why, count=0, lines=[])
        ]

    def _record(
        self,
        path: str,
        segments: list[Segment],
        names: dict[int, str],
        answers: dict[int, Answer],
        verdict: GateVerdict,
    ) -> None:
        settled = ["".join(answers[index].lines) if index in answers else each for index, each in enumerate(segments)]
        starts = conflict_blocks.starting_lines(settled)
        self.resolutions.setdefault(path, []).extend(
            Resolution(resolver=names[index], line=starts[index]) for index in answers
        )
        by_cause: dict[tuple[str, str], list[Unaccounted]] = {}
        for index, faults in verdict.overruled.items():
            by_cause.setdefault((names[index], answers[index].why), []).extend(faults)
        self._dropped[path] = [
            each
            for (name, why), faults in by_cause.items()
            for each in dropped_lines(path, faults, by=name, reason=why)
        ]


def _identity(finding: Finding) -> tuple[str, str, str]:
    return finding.check, finding.path, finding.message


def _has_a_last_newline(sources: Sources) -> bool:
    """As the side has it that changed this. An empty file has no say."""
    base, ours, theirs = (text.endswith("\n") if text else None for text in sources)
    return bool(theirs if ours in (base, None) and theirs is not None else ours)

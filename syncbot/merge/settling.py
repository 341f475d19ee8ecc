"""Merges, lets the resolvers settle what they can, and takes back any resolution that fails the checks."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from syncbot.audit.merge_checks import merge_findings
from syncbot.fork.merge_report import Notice, Resolution
from syncbot.fork.repository import Fork
from syncbot.formats.finding import Finding
from syncbot.git.blob_store import BlobStore
from syncbot.git.history import Commit
from syncbot.merge.formatter import reformat_mirrors
from syncbot.merge.memory import Memory
from syncbot.merge.ort import BASE, Merged, Unmerged, merge_trees
from syncbot.merge.resolvers import BLOCK_RESOLVERS, REMEMBERED, formatting
from syncbot.merge.resolving.earlier_versions import EarlierVersions
from syncbot.merge.resolving.site import Site
from syncbot.merge.sides import Sides
from syncbot.system.encoding import decode, encode
from syncbot.text import conflict_blocks
from syncbot.text.conflict_blocks import Labels, Segment
from syncbot.text.language import language_of
from syncbot.text.python.parsing import compiles
from syncbot.text.syntax_faults import is_well_formed
from syncbot.translate.mirror import Mirror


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
        self.resolutions: dict[str, list[Resolution]] = {}
        self.notices: list[Notice] = []

    def sources(self, path: str) -> tuple[str, str]:
        old, new = (mirror.files[path].source.oid if path in mirror.files else "" for mirror in (self._old, self._new))
        return old, new

    def merge(self, start: str) -> tuple[Merged, list[Finding]]:
        raw = merge_trees(self._store, self._sides, self._labels)
        self._write_markers(raw, raw.unmerged)
        merged = self._with_formatted_mirrors(raw) if formatting.RESOLVER.name in self._resolvers else raw
        merged = Merged(dict(merged.tree), dict(merged.unmerged))
        if REMEMBERED in self._resolvers and merged.unmerged:
            self._recall(merged)
        self._earlier_versions.prepare(path for path, conflict in merged.unmerged.items() if conflict.blocks)
        for path, conflict in list(merged.unmerged.items()):
            if conflict.blocks and BASE in conflict.stages and not conflict.messages:
                self._resolve(merged, path, conflict)
        findings = self._check(start, merged)
        failed = {finding.path: finding for finding in findings if finding.severity == "error"}
        for path in sorted(failed.keys() & self.resolutions.keys()):
            if self.resolutions[path][-1].resolver == REMEMBERED:  # a person's answer stays, and the fault is reported
                continue
            names = ", ".join(dict.fromkeys(resolution.resolver for resolution in self.resolutions.pop(path)))
            merged.tree[path], merged.unmerged[path] = raw.tree[path], raw.unmerged[path]
            reason = "A resolver's result failed a check, so the conflict stays."
            self.notices.append(
                Notice(action="note", path=path, reason=reason, detail=f"{names}: {failed[path].message}")
            )
        return merged, [finding for finding in findings if not merged.unmerged.get(finding.path, Unmerged()).blocks]

    def _check(self, start: str, merged: Merged) -> list[Finding]:
        return merge_findings(self._fork, self._new, start, self._store.write_tree(merged.tree), self._store.git)

    def _write_markers(self, merged: Merged, paths: Collection[str]) -> None:
        for path in paths:
            if merged.unmerged[path].blocks:
                self._write(merged, path, conflict_blocks.render(merged.unmerged[path].segments, self._labels))

    def _write(self, merged: Merged, path: str, text: str) -> None:
        merged.tree[path] = self._store.add(merged.tree[path].mode, encode(text))

    def _with_formatted_mirrors(self, raw: Merged) -> Merged:
        paths = reformat_mirrors(self._fork, self._store, self._sides, raw, self.notices)
        if not paths:
            return raw
        merged = merge_trees(self._store, self._sides, self._labels)
        self._write_markers(merged, merged.unmerged)
        for path in paths:
            settled = len(raw.unmerged[path].blocks) - len(merged.unmerged.get(path, Unmerged()).blocks)
            if settled > 0:
                self.resolutions[path] = [Resolution(resolver=formatting.RESOLVER.name)] * settled
        return merged

    def _recall(self, merged: Merged) -> None:
        memory = Memory(self._fork.git)
        for path, conflict in list(merged.unmerged.items()):
            recalled = memory.recall(self._store, path, conflict.stages, self.sources(path))
            if recalled is None:
                continue
            del merged.unmerged[path]
            merged.tree.pop(path, None)
            if recalled.entry:
                merged.tree[path] = recalled.entry
            self.resolutions.setdefault(path, []).append(Resolution(resolver=REMEMBERED))

    def _resolve(self, merged: Merged, path: str, conflict: Unmerged) -> None:
        segments, resolutions = list(conflict.segments), []
        index = 1
        while index < len(segments):
            found = self._settle(path, segments, index)
            if found is None:
                index += 2
                continue
            resolver, text = found
            line = conflict_blocks.starting_lines(segments)[index]
            segments[index - 1 : index + 2] = [text]
            resolutions.append(Resolution(resolver=resolver, line=line))
        if not resolutions:
            return
        text = conflict_blocks.render(segments, self._labels)
        stages = (decode(self._store.read(entry)) for stage, entry in conflict.stages.items() if stage != BASE)
        if not any(side.endswith("\n") for side in stages) and len(segments) == 1:  # git ends each block's last line
            text = text.removesuffix("\n").removesuffix("\r")
        if _breaks(path, conflict.segments, segments):
            return
        self.resolutions.setdefault(path, []).extend(resolutions)
        self._write(merged, path, text)
        if len(segments) == 1:
            del merged.unmerged[path]
        else:
            merged.unmerged[path] = replace(conflict, segments=segments)

    def _settle(self, path: str, segments: list[Segment], index: int) -> tuple[str, str] | None:
        """The resolver that settles a block, and its answer together with the clean text on both sides."""
        site = Site(path, segments, index, self._new.translator.rules, self._earlier_versions)
        for resolver in BLOCK_RESOLVERS:
            if resolver.name in self._resolvers and (answer := resolver.resolve(site)) is not None:
                return resolver.name, site.before + "".join(answer) + site.after
        return None


def _breaks(path: str, before: list[Segment], after: list[Segment]) -> bool:
    """Whether the file no longer parses: when whole, or with the fork's side of the blocks that are left."""
    text, earlier = conflict_blocks.taking(after, "ours"), conflict_blocks.taking(before, "ours")
    language = language_of(path, text)
    if language == "python" and compiles(text):
        return False
    if is_well_formed(language, text):
        return language == "python" and compiles(earlier)
    return len(after) == 1 or is_well_formed(language, earlier)

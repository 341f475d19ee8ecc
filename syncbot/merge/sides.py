"""Builds the three trees that git merges: the fork, and the mirrors of the old and the new upstream commit.

Only what changed is translated. A path that did not change, or whose change is kept out, gets the fork's own
entry in all three trees: git then leaves it alone, and cannot take it for the other end of a rename.
"""

from dataclasses import dataclass, field

import msgspec

from syncbot.git.blob_store import BlobStore
from syncbot.git.runner import SUBMODULE, TreeEntry
from syncbot.ledgers.history import DroppedChanges
from syncbot.merge.catch_up import CaughtUp, catch_up
from syncbot.merge.own_text import OwnText, OwnTextRule, own_text_rules
from syncbot.rewrite.record import Firing
from syncbot.system.cache import Cache, digest
from syncbot.system.encoding import decode, encode
from syncbot.text.language import is_binary
from syncbot.translate.mirror import Mirror, MirrorFile
from syncbot.translate.precedent import Precedent, kept_texts, with_swaps

TreeEntries = dict[str, TreeEntry]

_PATH_IS_TAKEN = "The rules now move {} here, but the fork has both files. Join them, or add a `path` rule."
_NAME_IS_BACK = "Upstream rewrote a notice, address or hash that the fork had renamed. It has upstream's name again."


@dataclass
class Sides:
    base: TreeEntries = field(default_factory=dict)
    ours: TreeEntries = field(default_factory=dict)
    theirs: TreeEntries = field(default_factory=dict)
    changed: dict[str, MirrorFile] = field(default_factory=dict)
    """What upstream changed, whatever its treatment."""
    held_in_part: dict[str, list[OwnTextRule]] = field(default_factory=dict)
    """The files with a change in a part that is the fork's own, and the rules that say so."""
    unclear_parts: dict[str, list[OwnTextRule]] = field(default_factory=dict)
    """The files in which such a part could not be told apart, and the rules that describe it."""
    dropped: list[DroppedChanges] = field(default_factory=list)
    """Upstream's release bookkeeping that was kept out."""
    by_rules: dict[str, list[Firing]] = field(default_factory=dict)
    """The files that a change of the rules reaches."""
    by_runtime: set[str] = field(default_factory=set)
    """The files that a new release of the runtime changes."""
    moved: dict[str, str] = field(default_factory=dict)
    """For each file that a change of the rules moved, where it was."""
    to_review: dict[str, str] = field(default_factory=dict)
    """The files that a person should look at, and why."""
    unedited: set[str] = field(default_factory=set)
    """The files that are just what the earlier rules wrote, although they may differ from the base."""


class SideBuilder:
    """`earlier` is the old commit under the rules of the last sync, or None if those are today's."""

    def __init__(
        self,
        store: BlobStore,
        fork: TreeEntries,
        earlier: Mirror | None,
        old: Mirror,
        new: Mirror,
        adopted: bool,
        hand_ported: bool = False,
    ) -> None:
        self._store = store
        self._earlier = earlier
        self._old = old
        self._new = new
        self._adopted = adopted
        self._hand_ported = hand_ported
        self._rules = new.translator.rules
        self._bases: dict[str, TreeEntry | None] = {}
        """Where the base is not today's translation of the old commit."""
        self.sides = Sides(ours=dict(fork))

    def build(self) -> Sides:
        sides, old, new = self.sides, self._old.files, self._new.files
        for path in sorted(old.keys() | new.keys()):
            if old.get(path) != new.get(path):
                sides.changed[path] = new.get(path) or old[path]
        files = old | new
        self._translate({path for path, file in files.items() if self._earlier or self._needs_content(file)})
        if self._earlier:
            self._follow_rule_changes(self._earlier)
        for path, file in files.items():
            if file.treatment in ("theirs", "dropped"):
                self._overwrite(file)
            if file.treatment == "carried" and self._needs_content(file):
                self._add(path)
            elif path in sides.ours:
                sides.base[path] = sides.theirs[path] = sides.ours[path]
        self._pin_missing_blobs()
        return sides

    def _translate(self, paths: set[str]) -> None:
        """Both ends in one batch, since each batch's workers have to start LibCST anew."""
        files = (mirror.files.get(path) for path in sorted(paths) for mirror in (self._old, self._new))
        self._new.load(file for file in files if file and file.treatment in ("carried", "theirs"))

    def _needs_content(self, file: MirrorFile) -> bool:
        if file.treatment != "carried":
            return file.treatment == "theirs"
        # A file that the fork lacks may have been renamed there, and git needs it to see that.
        return file.path in self.sides.changed or file.path in self._bases or file.path not in self.sides.ours

    def _entry(self, mirror: Mirror, path: str) -> TreeEntry | None:
        file = mirror.files.get(path)
        if file is None or not file.is_in_fork:
            return None
        if file.source.mode == SUBMODULE:
            return file.source
        return self._store.add(file.source.mode, mirror.translation(path).data)

    def _overwrite(self, file: MirrorFile) -> None:
        entry = self._entry(self._new, file.path)
        if entry != self.sides.ours.get(file.path) and file.path not in self.sides.changed:
            self.sides.by_rules[file.path] = []
        self.sides.ours.pop(file.path, None)
        if entry:
            self.sides.ours[file.path] = entry

    def _add(self, path: str) -> None:
        sides = self.sides
        if path not in sides.changed and not self._new.translations([path]):
            if path in sides.ours:
                sides.base[path] = sides.theirs[path] = sides.ours[path]
            return  # upstream lacks a blob that this sync does not need
        if not self._old.translations({path} & self._old.files.keys()) and self._is_only_deleted(path):
            base = self._old.files[path].source if sides.ours.get(path) == self._old.files[path].source else None
            sides.base |= {path: base} if base else {}
            return
        base = self._bases[path] if path in self._bases else self._entry(self._old, path)
        theirs = self._entry(self._new, path)
        if base and theirs and base.is_file and theirs.is_file:
            base, theirs = self._keep_own_text(path, *self._follow_precedent(path, base, theirs))
        sides.base |= {path: base} if base else {}
        sides.theirs |= {path: theirs} if theirs else {}

    def _is_only_deleted(self, path: str) -> bool:
        """Whether upstream deleted a file that the fork lacks or has unchanged, so that its content is not needed."""
        return path not in self._new.files and self.sides.ours.get(path) in (None, self._old.files[path].source)

    def _follow_precedent(self, path: str, base: TreeEntry, theirs: TreeEntry) -> tuple[TreeEntry, TreeEntry]:
        """Where the fork has swapped a name that the rules keep, both mirrors swap it too."""
        fork = self.sides.ours.get(path)
        if fork is None or not fork.is_file or not kept_texts(self._old.translation(path), self._rules):
            return base, theirs
        precedent = Precedent(self._old, path, self._store.read(fork))
        swaps = precedent.swaps(self._old, self._new)
        if precedent.is_undone(self._old, self._new):
            self.sides.to_review[path] = _NAME_IS_BACK
        old, new = (with_swaps(self._store.read(entry), swaps) for entry in (base, theirs))
        return self._store.add(base.mode, old), self._store.add(theirs.mode, new)

    def _keep_own_text(self, path: str, base: TreeEntry, theirs: TreeEntry) -> tuple[TreeEntry, TreeEntry]:
        rules = own_text_rules(self._rules, self._new.files[path].upstream_path, path)
        fork = self.sides.ours.get(path)
        if not rules or fork is None or not fork.is_file:
            return base, theirs
        ours, old, new = (decode(self._store.read(entry)) for entry in (fork, base, theirs))
        text = OwnText(path, ours, old, new)
        for rule in rules:
            text.keep(rule)
        if text.held_by:
            self.sides.held_in_part[path] = text.held_by
        if text.unclear and path in self.sides.changed:
            self.sides.unclear_parts[path] = text.unclear
        self.sides.dropped += text.dropped
        return self._store.add(base.mode, encode(text.old)), self._store.add(theirs.mode, encode(text.new))

    def _follow_rule_changes(self, earlier: Mirror) -> None:
        ours = self.sides.ours
        previous = {file.upstream_path: file for file in earlier.files.values()}
        pairs = []
        for file in self._old.files.values():
            was = previous[file.upstream_path]
            if file.treatment != "carried":
                continue
            if was.is_in_fork and was.path != file.path and was.path in ours and file.path not in ours:
                ours[file.path] = ours.pop(was.path)
                self.sides.moved[file.path] = was.path
                self.sides.by_rules[file.path] = []
            elif was.is_in_fork and was.path != file.path and was.path in ours and not self._adopted:
                self.sides.to_review[file.path] = _PATH_IS_TAKEN.format(was.path)
            if not was.is_in_fork:  # it is merged from now on, so it arrives as a new file
                self._bases[file.path] = None
                self.sides.by_rules[file.path] = []
            elif file.path in ours and ours[file.path].mode != SUBMODULE:
                pairs.append((was.path, file.path))
        self._catch_up(earlier, pairs)

    def _catch_up(self, earlier: Mirror, pairs: list[tuple[str, str]]) -> None:
        """Each pair is a file's path under the earlier rules and under today's."""
        ours = self.sides.ours
        after, blob_id = self._old.translations(path for _, path in pairs), self._store.git.blob_id
        pairs = [(was, path) for was, path in pairs if path in after and blob_id(after[path].data) != ours[path].oid]
        before = earlier.translations(was for was, _ in pairs)
        differing = [(was, path) for was, path in pairs if before[was].data != after[path].data]
        self._store.load(ours[path] for _, path in differing)
        setup = digest(earlier.translator.rules.digest, self._rules.digest, str((self._adopted, self._hand_ported)))
        keys = {
            path: digest(setup, was, path, earlier.files[was].source.oid, ours[path].oid) for was, path in differing
        }
        cache, fresh = Cache("catch-up"), {}
        stored = cache.get(keys.values())
        for was, path in differing:
            data = self._store.read(ours[path])
            if is_binary(data):
                continue
            if data == before[was].data:
                self.sides.unedited.add(path)
            if keys[path] in stored:
                result = msgspec.msgpack.decode(stored[keys[path]], type=CaughtUp)
            else:
                result = catch_up(
                    path, data, before[was], after[path], self._rules, self._adopted, hand_ported=self._hand_ported
                )
                fresh[keys[path]] = msgspec.msgpack.encode(result)
            if result.ours != data or result.base != after[path].data or result.firings:
                self.sides.by_rules[path] = result.firings
                ours[path] = self._store.add(ours[path].mode, result.ours)
            if result.base != after[path].data:
                self._bases[path] = self._store.add(self._old.files[path].source.mode, result.base)
        cache.put(fresh)

    def _pin_missing_blobs(self) -> None:
        """Git would fail on a fork-only file whose blob the clone lacks, as it compares files to find renames."""
        sides = self.sides
        own = {path: entry for path, entry in sides.ours.items() if path not in sides.base and path not in sides.theirs}
        self._store.flush()
        missing = self._store.git.missing(entry.oid for entry in own.values() if entry.mode != SUBMODULE)
        for path, entry in own.items():
            if entry.oid in missing:
                sides.base[path] = sides.theirs[path] = entry

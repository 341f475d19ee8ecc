"""The mirror: an upstream commit as the rules translate it. Paths are placed at once, contents only when asked for."""

import posixpath
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import msgspec

from syncbot.errors import SyncbotError
from syncbot.git.runner import LINK, SUBMODULE, Git, TreeEntry
from syncbot.rewrite.record import Translation
from syncbot.rules.kinds.name.addresses import host_signs
from syncbot.rules.kinds.name.imports import importable
from syncbot.rules.rule import Treatment
from syncbot.rules.ruleset import RuleSet
from syncbot.system.cache import Cache, digest
from syncbot.system.encoding import decode
from syncbot.system.parallel import parallel_map
from syncbot.system.progress import counted
from syncbot.text.lfs_pointer import lfs_object
from syncbot.translate.paths import is_safe
from syncbot.translate.translator import Translator

NOT_IN_THE_FORK: tuple[Treatment, ...] = ("excluded", "patch", "dropped", "unsafe")
_ENCODER = msgspec.msgpack.Encoder()
_DECODER = msgspec.msgpack.Decoder(Translation)


class MirrorFile(NamedTuple):
    path: str
    """Its path in the fork."""
    upstream_path: str
    source: TreeEntry
    """Its mode and blob upstream."""
    treatment: Treatment
    rule: str | None
    """The rule behind the treatment."""

    @property
    def is_in_fork(self) -> bool:
        """Whether the fork is meant to have a counterpart of it."""
        return self.treatment not in NOT_IN_THE_FORK


class Mirror:
    """`files` has every upstream path, under its path in the fork, whatever its treatment.

    `tree` stands in for the commit's own files, where changes were added to those or taken out of them.
    """

    def __init__(self, upstream: Git, commit: str, rules: RuleSet | Translator, tree: str | None = None) -> None:
        self.upstream = upstream
        self.commit = commit
        self.tree = tree or commit
        self.translator = rules if isinstance(rules, Translator) else Translator(rules)
        self.files: dict[str, MirrorFile] = {}
        self._translations: dict[MirrorFile, Translation] = {}
        self._corrected: dict[MirrorFile, Translation] = {}
        entries = upstream.tree(self.tree)
        escaping = _escaping_links(upstream, entries)
        self.translator.paths.place_all(entries)
        for upstream_path, entry in entries.items():
            path, treatment, rule = self.translator.paths.place(upstream_path)
            if upstream_path in escaping and treatment not in NOT_IN_THE_FORK:
                treatment, rule = "unsafe", None
            self._add(MirrorFile(path, upstream_path, entry, treatment, rule))
        self._check_folders()

    def at(self, commit: str, tree: str | None = None) -> "Mirror":
        """Another commit under the same rules."""
        other = Mirror(self.upstream, commit, self.translator, tree)
        other._translations = self._translations
        return other

    def _add(self, file: MirrorFile) -> None:
        other = self.files.get(file.path)
        if other and other.is_in_fork and file.is_in_fork:
            raise _collision(other.upstream_path, file.upstream_path, file.path)
        if other:  # the one that the fork leaves out gives way, and is listed under a path that nothing else has
            file, other = (file, other) if file.is_in_fork else (other, file)
            spare = other.upstream_path if other.upstream_path != file.path else f"{other.path} (upstream)"
            self.files[spare] = other._replace(path=spare)
        self.files[file.path] = file

    def _check_folders(self) -> None:
        carried = {path: file for path, file in self.files.items() if file.is_in_fork}
        for path, file in carried.items():
            while path := path.rpartition("/")[0]:
                if path in carried:
                    raise _collision(carried[path].upstream_path, file.upstream_path, path)

    def translations(self, paths: Iterable[str] | None = None) -> dict[str, Translation]:
        """Translate files, by default all that the fork should have. Submodules and missing blobs are left out."""
        if paths is None:
            paths = (path for path, file in self.files.items() if file.is_in_fork)
        files = [self.files[path] for path in paths]
        self.load(files)
        files = [file for file in files if file in self._translations]
        if pending := {
            it: self._translations[it] for it in files if it not in self._corrected and self._translations[it].packages
        }:
            self._corrected |= _with_foreign_packages(self.upstream, self.translator, pending, self._modules)
        return {file.path: self._corrected.get(file) or self._translations[file] for file in files}

    @cached_property
    def _modules(self) -> frozenset[str]:
        return module_names(file.upstream_path for file in self.files.values())

    def translation(self, path: str) -> Translation:
        """One file, which must be there."""
        found = self.translations([path])
        if path not in found:
            file = self.files[path]
            raise SyncbotError(
                f"upstream lacks the content of {file.upstream_path} at {self.commit[:9]} (blob {file.source.oid[:9]})",
                "Use a complete clone of upstream, or exclude the path with a rule.",
            )
        return found[path]

    def unguarded(self, path: str) -> Translation:
        """One file, with names swapped also in the text that the rules keep."""
        file = self.files[path]
        return translate_files(self.upstream, self.translator.unguarded, [file], "Translating")[file]

    def read(self, paths: Iterable[str] | None = None) -> dict[str, bytes]:
        """The translated bytes of `translations(paths)`."""
        return {path: translation.data for path, translation in self.translations(paths).items()}

    def load(self, files: Iterable[MirrorFile]) -> None:
        """Translate in one batch what will be asked of this mirror, or of those that `at` gave."""
        pending = [file for file in files if file not in self._translations and file.source.mode != SUBMODULE]
        self._translations |= translate_files(self.upstream, self.translator, pending, f"Translating {self.commit[:9]}")


def module_names(paths: Iterable[str]) -> frozenset[str]:
    """The signs by which a name in a file is known to be a module or a path of these files, also after a build."""
    paths = list(paths)
    stems = {part.partition(".")[0] for path in paths for part in path.split("/")}
    anywhere = (stem + suffix for stem in stems for suffix in ("", "_pb2", "_pb2_grpc"))
    steps = ("/".join(pair) for path in paths for pair in pairwise(path.split("/")))
    return frozenset({*anywhere, *steps, *importable(paths), *host_signs(paths)})


def translate_files(
    upstream: Git,
    translator: Translator,
    files: Iterable[MirrorFile],
    label: str,
    foreign: frozenset[str] = frozenset(),
) -> dict[MirrorFile, Translation]:
    """Translate files of any commits in one batch, through the cache. Those whose blob is missing are left out."""
    rules = digest(translator.rules.digest, *sorted(foreign))
    keys = {file: digest(rules, file.upstream_path, file.source.oid, str(file.source.is_file)) for file in files}
    if not keys:
        return {}
    cache = Cache("translations")
    stored = cache.get(keys.values())
    blobs = upstream.blobs(file.source.oid for file, key in keys.items() if key not in stored)
    pending = [file for file, key in keys.items() if key not in stored and file.source.oid in blobs]

    def translate(file: MirrorFile) -> bytes:
        path, data = file.upstream_path, blobs[file.source.oid]
        if lfs_object(data):  # a rule that matched in it would cut it off from its content
            return _ENCODER.encode(Translation(data))
        if file.source.is_file:
            return _ENCODER.encode(translator.translate(path, data, foreign))
        return _ENCODER.encode(translator.translate_link(path, data))

    results = counted(parallel_map(translate, pending), len(pending), label)
    fresh = dict(zip((keys[file] for file in pending), results, strict=True))
    cache.put(fresh)
    stored |= fresh
    return {file: _DECODER.decode(stored[key]) for file, key in keys.items() if key in stored}


def translate_versions(
    upstream: Git, translator: Translator, files: Iterable[MirrorFile], label: str, trees: Iterable[str]
) -> dict[MirrorFile, Translation]:
    """As a mirror would, for files of any commits. A package is upstream's own if they or one of `trees` have it."""
    found = translate_files(upstream, translator, files, label)
    if pending := {file: each for file, each in found.items() if each.packages}:
        paths = {*(file.upstream_path for file in found), *(path for tree in trees for path in upstream.tree(tree))}
        found |= _with_foreign_packages(upstream, translator, pending, module_names(paths))
    return found


def _with_foreign_packages(
    upstream: Git, translator: Translator, translations: Mapping[MirrorFile, Translation], own: frozenset[str]
) -> dict[MirrorFile, Translation]:
    """A file is translated alone, so that commits share the result. Only the tree says whose a package is."""
    groups: dict[frozenset[str], list[MirrorFile]] = {}
    for file, translation in translations.items():
        if foreign := frozenset(translation.packages) - own:
            groups.setdefault(foreign, []).append(file)
    corrected: dict[MirrorFile, Translation] = {}
    for foreign, group in groups.items():
        corrected |= translate_files(upstream, translator, group, "Translating", foreign)
    return corrected


def _collision(first: str, second: str, path: str) -> SyncbotError:
    return SyncbotError(
        f"upstream's {first} and {second} both translate to {path}",
        "Add a `path` rule that moves one of them, or an `exclude` rule.",
    )


def _escaping_links(upstream: Git, tree: Mapping[str, TreeEntry]) -> set[str]:
    """The links that lead out of the work tree or into .git or .syncbot, by themselves or through other links."""
    links = {path: entry.oid for path, entry in tree.items() if entry.mode == LINK}
    blobs = upstream.blobs(links.values())
    targets = {path: decode(blobs[oid]) for path, oid in links.items() if oid in blobs}
    return {path for path in targets if not _stays_inside(path, targets)}


def _stays_inside(link: str, targets: Mapping[str, str]) -> bool:
    place, steps, hops = "", link.split("/"), 0
    while steps and hops <= len(targets) + 40:  # a loop of links leads nowhere
        place = posixpath.normpath(posixpath.join(place, steps.pop(0)))
        if place != "." and not is_safe(place):
            return False
        if place in targets:
            if targets[place].startswith("/"):
                return False
            place, steps, hops = posixpath.dirname(place), [*targets[place].split("/"), *steps], hops + 1
    return True

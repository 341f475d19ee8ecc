"""Builds the context of an audit from a fork's checkout."""

from collections.abc import Collection
from functools import cache, cached_property, partial

import msgspec

from syncbot.audit.checks import AUDIT_FINDINGS
from syncbot.audit.context import Context, cached_renaming
from syncbot.audit.lineage import Lineage
from syncbot.audit.past import Past, find_past, lacking_summaries, merged_from, past_files, upstream_files
from syncbot.audit.reading_cache import ReadingCache
from syncbot.engine.hints import hints_from
from syncbot.engine.library import surface_folders
from syncbot.engine.setup import EngineSetup
from syncbot.errors import SyncbotError
from syncbot.fork.repository import CONFIG, Fork
from syncbot.git.blob_store import BlobStore
from syncbot.git.line_history import LineHistory
from syncbot.git.trees import source_file, stand_in, tree_of
from syncbot.ledgers.gaps import Gaps
from syncbot.rewrite.record import Translation
from syncbot.rules.kinds.release import ReleaseRule, release_rules
from syncbot.rules.kinds.release.stamps import forks_values
from syncbot.rules.scope import in_scope
from syncbot.system.cache import Cache, digest
from syncbot.system.encoding import decode, encode
from syncbot.text.source import SourceFile, SourceTree
from syncbot.text.wording import suggestion
from syncbot.translate.mirror import Mirror
from syncbot.translate.precedent import Precedent, with_swaps


def load_context(fork: Fork, files: SourceTree, mirror: Mirror, touched: Collection[str] | None = None) -> Context:
    """The context in which `files`, some version of the fork, is checked against `mirror`.

    With `touched` it is a light one for the fast checks: it has no history, and of the mirror's contents only those
    paths and the CI lists.
    """
    return ContextLoader(fork, mirror, ReadingCache(Cache("readings"))).load(files, touched)


class ContextLoader:
    """`load_context` for several versions of the fork, which share upstream's files."""

    def __init__(self, fork: Fork, mirror: Mirror, readings: ReadingCache) -> None:
        _check_names(fork.config.audit.skip_checks)
        self._fork, self._mirror, self._readings = fork, mirror, readings
        self.upstream_blobs = BlobStore(mirror.upstream)
        self._upstreams: dict[str, SourceTree] = {}
        self._translated: dict[str, SourceFile] = {}

    def load(self, files: SourceTree, touched: Collection[str] | None = None) -> Context:
        fork, mirror, config = self._fork, self._mirror, self._fork.config
        wanted = list(mirror.files) if touched is None else _needed_for(fork, mirror, touched)
        lineage = Lineage(
            mirror.translator,
            mirror.files,
            _as_the_fork_has_them(mirror, [path for path in wanted if mirror.files[path].is_in_fork], files),
            partial(self._upstream, mirror.tree, files),
            LineHistory.of(fork.upstream, mirror.commit) if touched is None else LineHistory(),
            partial(self._upstream, mirror.commit, files) if mirror.tree != mirror.commit else None,
        )
        contents = {path: _content(lineage, self._readings, path) for path in wanted}
        translated = SourceTree({path: self._mirrored(path, contents.get(path), files) for path in mirror.files})
        past = find_past(fork, mirror) if touched is None else Past([], [], [], [])

        @cache
        def earlier_upstream() -> list[SourceTree]:
            return list(upstream_files(past.ends, mirror)) if touched is None else self._old_mirror

        return Context(
            files,
            translated,
            read_past=cache(lambda: past_files(past, fork.git, files, earlier_upstream())) if touched is None else list,
            read_earlier_upstream=earlier_upstream,
            lacking=lacking_summaries(past),
            unread=frozenset(past.unread),
            lineage=lineage,
            settings=config.audit,
            ci=config.ci,
            engine=self._engine,
            gaps=fork.ledgers.read(Gaps),
            identity=_identity(fork, mirror, translated, past) if touched is None else None,
            readings=self._readings,
        )

    @cached_property
    def _old_mirror(self) -> list[SourceTree]:
        return list(upstream_files(merged_from(self._fork, self._mirror), self._mirror))

    @cached_property
    def _engine(self) -> EngineSetup | None:
        fork, engine = self._fork, self._fork.config.engine
        return EngineSetup(engine, surface_folders(fork.root), hints_from(fork.rules)) if engine else None

    def _upstream(self, revision: str, like: SourceTree) -> SourceTree:
        if revision not in self._upstreams:
            self._upstreams[revision] = tree_of(self.upstream_blobs, self._mirror.upstream.tree(revision), like)
        return self._upstreams[revision]

    def _mirrored(self, path: str, content: bytes | None, files: SourceTree) -> SourceFile:
        """An equal file that is at hand stands in, so that it is decoded and parsed once."""
        mode, oid = self._mirror.files[path].source
        file = source_file(path, mode, stand_in(oid) if content is None else content)
        twins = (each for each in (self._translated.get(path), files.get(path)) if each and each.is_same_as(file))
        self._translated[path] = next(twins, file)
        return self._translated[path]


def _as_the_fork_has_them(mirror: Mirror, paths: list[str], files: SourceTree) -> dict[str, Translation]:
    """The translations, as a merge would use them.

    A name that the fork has swapped in kept text is no difference, nor is its own value in a release stamp.
    """
    translations = mirror.translations(paths)
    for path, translation in translations.items():
        if path in files and files[path].data != translation.data:
            swaps = Precedent(mirror, path, files[path].data).swaps(mirror)
            data = _with_the_forks_stamps(mirror, files[path], with_swaps(translation.data, swaps))
            translations[path] = msgspec.structs.replace(translation, data=data)
    return translations


def _with_the_forks_stamps(mirror: Mirror, ours: SourceFile, data: bytes) -> bytes:
    for rule in release_rules(
        mirror.translator.rules.of(ReleaseRule), mirror.files[ours.path].upstream_path, ours.path
    ):
        stamps = rule.find_stamps(ours.path, decode(data))
        data = encode(stamps.replaced(forks_values(stamps, rule.find_stamps(ours.path, ours.text))))
    return data


def _needed_for(fork: Fork, mirror: Mirror, touched: Collection[str]) -> list[str]:
    ci = fork.config.ci
    return [
        path for path in mirror.files if path in touched or path == ci.upstream_list or in_scope(ci.pipelines, path)
    ]


def _content(lineage: Lineage, readings: ReadingCache, path: str) -> bytes:
    """What the fork leaves out is only searched for names, so the costly rules are spared."""
    if path in lineage.translations:
        return lineage.translations[path].data
    original = lineage.originals.get(lineage.upstream_path(path))
    if original is None or original.language == "binary":
        return original.data if original else stand_in(path)
    return cached_renaming(lineage, readings, path, original.text)


def _identity(fork: Fork, mirror: Mirror, translated: SourceTree, past: Past) -> str:
    is_shallow = mirror.upstream.text("rev-parse", "--is-shallow-repository")
    return digest(setup_digest(fork, mirror), translated.digest, is_shallow, repr(past))


def setup_digest(fork: Fork, mirror: Mirror) -> str:
    """Identifies what the checks read besides the contents of the two trees."""
    surfaces = (path for folder in surface_folders(fork.root) for path in sorted(folder.glob("*.json")))
    return digest(
        mirror.commit,
        mirror.tree,
        mirror.translator.rules.digest,
        repr(fork.config),
        repr(fork.ledgers.read(Gaps)),
        *(digest(path.name, path.read_bytes()) for path in surfaces),
    )


def _check_names(checks: list[str]) -> None:
    for name in checks:
        if name not in AUDIT_FINDINGS:
            cause = f"`audit.skip_checks` names `{name}`, which is no check{suggestion(name, AUDIT_FINDINGS)}"
            raise SyncbotError(cause, "Use a name from `syncbot audit checks`.", file=CONFIG)

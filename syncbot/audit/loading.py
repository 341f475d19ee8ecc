"""Builds the context of an audit from a fork's checkout."""

from syncbot.audit.checks import MEANINGS
from syncbot.audit.context import Context
from syncbot.audit.facts import FactStore
from syncbot.audit.history import LineHistory
from syncbot.audit.lineage import Lineage
from syncbot.audit.source import Tree
from syncbot.audit.trees import source_file, stand_in, stored_tree
from syncbot.audit.wording import suggestion
from syncbot.cache import Cache, digest
from syncbot.engine.hints import hints_from
from syncbot.engine.library import surface_folders
from syncbot.engine.setup import EngineSetup
from syncbot.errors import SyncbotError
from syncbot.fork import CONFIG, Fork
from syncbot.mirror import Mirror


def load_context(fork: Fork, files: Tree, mirror: Mirror, *, with_history: bool = True) -> Context:
    """The context in which `files`, some version of the fork, is held against `mirror`."""
    config = fork.config
    _check_names(config.audit.skip_checks)
    translations = mirror.translations()
    contents = _held_back(mirror) | {path: translation.data for path, translation in translations.items()}
    translated = Tree(
        {
            path: source_file(path, file.source.mode, contents.get(path, stand_in(file.source.oid)))
            for path, file in mirror.files.items()
        }
    )
    history = LineHistory.of(fork.upstream, mirror.commit) if with_history else LineHistory()
    lineage = Lineage(
        mirror.translator, mirror.files, translations, stored_tree(mirror.upstream, mirror.commit), history
    )
    engine = EngineSetup(config.engine, surface_folders(fork.root), hints_from(fork.rules)) if config.engine else None
    return Context(
        files,
        translated,
        lineage=lineage,
        settings=config.audit,
        ci=config.ci,
        engine=engine,
        identity=_identity(fork, mirror, translated, with_history=with_history),
        store=FactStore(Cache("facts")),
    )


def _identity(fork: Fork, mirror: Mirror, translated: Tree, *, with_history: bool) -> str:
    surfaces = (path for folder in surface_folders(fork.root) for path in sorted(folder.glob("*.json")))
    return digest(
        mirror.commit,
        mirror.translator.rules.digest,
        translated.digest,
        repr(fork.config),
        mirror.upstream.text("rev-parse", "--is-shallow-repository") if with_history else "",
        *(digest(path.name, path.read_bytes()) for path in surfaces),
    )


def _held_back(mirror: Mirror) -> dict[str, bytes]:
    """What the fork does not carry is only searched for names, so the costly rules are spared."""
    plain = Mirror(mirror.upstream, mirror.commit, mirror.translator.rules.names_only())
    paths = {file.upstream_path: path for path, file in mirror.files.items() if not file.is_in_fork}
    contents = plain.read(path for path, file in plain.files.items() if file.upstream_path in paths)
    return {paths[plain.files[path].upstream_path]: data for path, data in contents.items()}


def _check_names(checks: list[str]) -> None:
    for name in checks:
        if name not in MEANINGS:
            cause = f"`audit.skip_checks` names `{name}`, which is no check{suggestion(name, MEANINGS)}"
            raise SyncbotError(cause, "Use a name from `syncbot audit checks`.", file=CONFIG)

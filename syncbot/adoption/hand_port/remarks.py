"""Names the files that the adoption leaves as they are, although it changes what they mean."""

from collections.abc import Iterable, Iterator, Mapping

from syncbot.adoption.hand_port.files import FileChanges
from syncbot.adoption.hand_port.pieces import Piece
from syncbot.adoption.hand_port.signs import EngineSigns, imports_in
from syncbot.audit.context import Context
from syncbot.audit.engine.context import pinned
from syncbot.audit.python.modules import Module, ModuleFinder
from syncbot.fork.merge_report import Notice
from syncbot.text.source import SourceFile, SourceTree
from syncbot.text.wording import listing

_NAMES_SHOWN = 4


def remarks(before: Context, after: Context, changes: FileChanges, signs: EngineSigns) -> Iterator[Notice]:
    yield from _new_release(before, after)
    yield from changes.notices
    for path in changes.lacking_engine_files():
        reason = "Upstream has this engine code, and the fork still lacks it. --restore brings it."
        yield Notice(action="review", path=path, reason=reason)
    for file in after.fork.written_in("python"):
        if file.path in before.fork and not after.mirror.holds(file):
            upstreams = _direct_uses(signs, after.mirror[file.path]) if file.path in after.mirror else []
            if names := [name for name in _direct_uses(signs, file) if name not in upstreams]:
                reason = "It stays, and still uses the engine itself, past the runtime."
                yield Notice(action="review", path=file.path, reason=reason, detail=listing(names, _NAMES_SHOWN))
    earlier, imports = _imports(before.fork), _imports(after.fork)
    yield from _users_of_what_returns(imports, after, changes.undone_pieces())
    for path in sorted(set().union(*earlier.values()).difference(after.mirror, *imports.values())):
        yield Notice(action="note", path=path, reason="It stays, but nothing imports it any more.")
    for path in before.fork:
        if path in before.mirror and before.lineage.is_carried(path) and not after.lineage.is_carried(path):
            reason = f"It stays, but no longer follows upstream. {after.lineage.reason(path)}"
            yield Notice(action="review", path=path, reason=reason)


def _direct_uses(signs: EngineSigns, file: SourceFile) -> list[str]:
    found = signs.direct(file)
    return [*found.imported.values(), *(route.path for route in found.routes)]


def _new_release(before: Context, after: Context) -> Iterator[Notice]:
    old, new = (engine.pin if (engine := context.shared(pinned)) else None for context in (before, after))
    if old and new and old.release != new.release:
        reason = f"The engine goes from release {old.release} to {new.release}, which the runtime installs."
        yield Notice(action="review", path=old.path or new.path or ".", line=old.line, reason=reason)


def _users_of_what_returns(
    imports: Mapping[str, set[str]], after: Context, undone: Iterable[Piece]
) -> Iterator[Notice]:
    """These were written against the fork's version of a function, and now get upstream's under the same name."""
    changed: dict[str, set[str]] = {}
    functions = (each for each in undone if each.mirror.function and each.fork.function)
    for piece in (each for each in functions if each.has_other_code and not each.is_local):
        changed.setdefault(piece.path, set()).update(name for name in piece.mirror.binds if not name.startswith("__"))
    for path, modules in imports.items():
        is_own = path not in after.mirror or not after.lineage.is_carried(path)
        names = after.fork[path].words & {name for module in modules for name in changed.get(module, ())}
        if is_own and names:
            reason = "It stays, and uses functions that now behave as upstream's."
            yield Notice(action="review", path=path, reason=reason, detail=listing(sorted(names), _NAMES_SHOWN))


def _imports(tree: SourceTree) -> dict[str, set[str]]:
    """For each Python file, the project's files that it imports."""
    finder, imports = ModuleFinder(tree, ()), {}
    for file in tree.written_in("python"):
        found = (finder.find(file.path, name) for each in imports_in(file) for name in {each.module, each.dotted})
        imports[file.path] = {module.path for module in found if isinstance(module, Module) and module.path in tree}
    return imports

"""Tells which of the fork's edits to upstream's Python files are the port, and which are its own work.

An edit is the port if it took away something that the runtime answers, or made upstream's code call the engine itself.
What cannot stay without such an edit, or served nothing else, follows it. Every other edit stays.
"""

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from syncbot.adoption.hand_port.pieces import FUTURE, PairedFile, Piece
from syncbot.adoption.hand_port.signs import EngineSigns, FileSigns
from syncbot.audit.python.project import is_test
from syncbot.text.python.syntax import FunctionNode, signature
from syncbot.text.wording import listing

_NAMES_SHOWN = 3


@dataclass
class EditedFile:
    paired: PairedFile
    bound: FileSigns
    """Of the mirror's version."""
    still_bound: FileSigns
    """The same of the fork's."""
    direct: FileSigns
    """Of the fork's version."""
    direct_upstream: FileSigns
    watched_by: str | None
    """The `watch` rule that covers it."""

    @property
    def pieces(self) -> list[Piece]:
        return self.paired.pieces

    def signs_of(self, piece: Piece) -> set[str]:
        """The routes and the runtime's dotted names in the mirror's version."""
        names = self.bound.names_in(piece.mirror)
        return self.bound.routes_in(piece.mirror) | {self.bound.imported[name] for name in names}


class EngineWork:
    """Gives a `reason` to each piece that returns. `others` has the words of each file that is in no `files`."""

    def __init__(self, signs: EngineSigns, files: Iterable[EditedFile], others: Mapping[str, frozenset[str]]) -> None:
        self._signs = signs
        self._files = {file.paired.path: file for file in files}
        self._others = others
        self._pieces = [piece for file in self._files.values() for piece in file.pieces]
        self._edited = [piece for piece in self._pieces if piece.is_edited]
        self._users: dict[str, list[Piece]] = {}
        self._providers: dict[str, list[Piece]] = {}
        for piece in self._pieces:
            for name in piece.mirror.uses | piece.fork.uses:
                self._users.setdefault(name, []).append(piece)
            for name in piece.mirror.provides | piece.fork.provides:
                self._providers.setdefault(name, []).append(piece)

    def decide(self) -> None:
        self._mark(self._is_the_port)
        self.follow()

    def follow(self) -> None:
        """Mark what follows from the pieces that are marked already."""
        tests = (self._is_rewritten, self._is_needed, self._is_in_the_way, self._needs_what_goes, self._served_the_port)
        while sum(map(self._mark, tests)):
            pass
        self._mark(self._is_only_spacing)

    def _mark(self, test: Callable[[Piece], str | None]) -> int:
        marked = 0
        for piece in self._edited:
            if piece.reason is None and (reason := test(piece)):
                piece.reason, marked = reason, marked + 1
        return marked

    @property
    def gone(self) -> set[str]:
        """The names that the fork defined in these files, and that none of them will."""
        undone = (each for each in self._edited if each.reason and not each.is_import and not each.is_local)
        return {
            name
            for piece in undone
            for name in piece.fork.binds
            if not any(each.path == piece.path or not each.is_import for each in self._still_providing(name))
        }

    def stranded(self) -> Iterator[tuple[Piece, Piece]]:
        """Each definition that the fork added and that stays, with a piece that used it and now does not."""
        for piece in (each for each in self._edited if each.is_added and not each.reason and not each.is_import):
            for user in self._edited if piece.fork.binds and not is_test(piece.path) else ():
                before, after = (code.uses | code.keywords for code in (user.fork, user.mirror))
                if user.reason and user.path == piece.path and piece.fork.binds & (before - after):
                    yield piece, user
                    break

    # The port itself

    def _is_the_port(self, piece: Piece) -> str | None:
        file = self._files[piece.path]
        if piece.is_added or not piece.has_other_code:
            return None
        signs = file.signs_of(piece)
        kept = file.still_bound.routes_in(piece.written)
        kept |= {file.still_bound.imported[name] for name in file.still_bound.names_in(piece.fork)}
        if replaced := sorted(sign for sign in signs - kept if not self._signs.gap_of(sign)):
            return f"It replaced {_some(replaced)}, which the runtime answers."
        if signs - kept or piece.is_import:  # The fork has ported what the runtime refuses.
            return None
        if words := self._signs.replaced_words(piece):
            return f"It replaced upstream's use of {_some(words)}."
        if calls := self._direct_calls(piece, frozenset()):
            return f"It made upstream's code call the engine itself, through {_some(calls)}."
        return None

    def _direct_calls(self, piece: Piece, seen: frozenset[Piece]) -> set[str]:
        """What leads to the engine from the fork's version alone, be it through functions that the fork added."""
        file = self._files[piece.path]
        found = file.direct.routes_in(piece.written) | file.direct.names_in(piece.fork)
        found -= file.direct_upstream.routes_in(piece.mirror) | file.direct_upstream.names_in(piece.mirror)
        for name in piece.fork.calls.keys() - piece.mirror.calls.keys():
            helpers = self._sole_providers(name, piece)
            if any(it.is_added and it not in seen and self._direct_calls(it, seen | {it}) for it in helpers):
                found.add(name)
        return found

    # What follows from it

    def _is_rewritten(self, piece: Piece) -> str | None:
        file = self._files[piece.path]
        if not file.watched_by or not any(each.reason for each in file.pieces):
            return None
        if piece.name == FUTURE and piece.is_added:
            stays = any(each.is_edited and not each.reason and not each.is_import for each in file.pieces)
        elif piece.is_import and piece.is_added:
            stays = not piece.fork.binds.isdisjoint({"*", *file.paired.variables()})
        else:
            stays = piece.is_added and bool(piece.fork.binds)
        return None if stays else f"The rule {file.watched_by} watches this file, and other edits of it are the port."

    def _is_only_spacing(self, piece: Piece) -> str | None:
        """The port's imports and functions leave empty lines behind, which would conflict for nothing."""
        mirror, fork = piece.mirror.text, piece.fork.text
        is_spacing = mirror != fork and mirror.lstrip("\r\n") == fork.lstrip("\r\n")
        has_port = is_spacing and any(each.reason for each in self._files[piece.path].pieces)
        return "Only the empty lines above it differ." if has_port else None

    def _is_needed(self, piece: Piece) -> str | None:
        for name in sorted(piece.mirror.provides - piece.fork.provides):
            if any(each.path == piece.path for each in self._still_providing(name)):
                continue
            if user := next((it for it in self._reaching(name, piece) if it.reason and name in it.mirror.uses), None):
                return f"`{user.name}` needs upstream's `{name}` again."
        upstreams, forks = piece.mirror.function, piece.fork.function
        if upstreams and forks and not _takes_calls_of(forks, upstreams):
            callers = (it for it in self._reaching(forks.name, piece) if it.reason and forks.name in it.mirror.calls)
            if caller := next((each for each in callers if piece in self._sole_providers(forks.name, each)), None):
                return f"`{caller.name}` calls it with upstream's parameters again."
        return None

    def _is_in_the_way(self, piece: Piece) -> str | None:
        if not piece.is_added:
            return None
        for name in sorted(piece.fork.binds):
            rivals = (each for each in self._providers[name] if each.path == piece.path and each.reason)
            if any(each.is_import and name in each.mirror.binds for each in rivals):
                return f"It would hide the `{name}` that upstream imports."
        if not piece.fork.binds and any(each.reason and not each.mirror.binds for each in piece.replaces):
            return "It stands in place of a statement that returns."
        return None

    def _needs_what_goes(self, piece: Piece) -> str | None:
        for name in sorted(piece.fork.uses - piece.mirror.uses - piece.fork.provides):
            providers = self._sole_providers(name, piece) if name in self._providers else []
            if providers and not any(name in each.result.provides for each in providers):
                return f"It uses `{name}`, which goes with the port."
        for name, calls in sorted(piece.fork.calls.items()):
            callees = self._sole_providers(name, piece) if calls - piece.mirror.calls.get(name, set()) else []
            if callees and all(each.reason and _has_other_parameters(each) for each in callees):
                return f"It calls `{name}`, which gets upstream's parameters again."
        return None

    def _served_the_port(self, piece: Piece) -> str | None:
        names = piece.fork.binds - piece.mirror.binds
        if not names or not (piece.is_added or piece.is_import) or any(self._is_used(it, piece) for it in names):
            return None
        users = (it for name in names for it in self._reaching(name, piece) if it.reason and name in it.fork.uses)
        return "Only the port used it." if any(users) else None

    def _is_used(self, name: str, provider: Piece) -> bool:
        """A test does not keep alive what only it would use."""

        def counts(path: str) -> bool:
            return is_test(provider.path) or not is_test(path)

        if provider.is_import:
            return name in self._files[provider.path].paired.variables()
        if any(name in each.result.uses and counts(each.path) for each in self._reaching(name, provider)):
            return True
        module = PurePosixPath(provider.path.removesuffix("/__init__.py")).stem
        needed = {name} if provider.owner else {name, module}
        return any(needed <= words and counts(path) for path, words in self._others.items())

    # Who uses what. Names are matched as they are spelt.

    def _reaching(self, name: str, provider: Piece) -> Iterator[Piece]:
        """The pieces in which a name can mean the provider's, in either version."""
        return (each for each in self._users.get(name, ()) if each is not provider and _sees(each, name, provider))

    def _sole_providers(self, name: str, user: Piece) -> list[Piece]:
        """The fork's definitions that a name can mean. There are none if it may be one from another file."""
        defining = (it for it in self._providers.get(name, ()) if name in it.fork.provides and not it.is_import)
        found = [
            each for each in defining if each is not user and (_sees(user, name, each) or self._imports(user, name))
        ]
        if near := [each for each in found if each.path == user.path]:
            return near
        is_distinct = "_" in name or not name.islower() or self._imports(user, name)
        return found if is_distinct else []

    def _imports(self, user: Piece, name: str) -> bool:
        return any(each.path == user.path and each.is_import for each in self._providers.get(name, ()))

    def _still_providing(self, name: str) -> Iterator[Piece]:
        return (each for each in self._providers.get(name, ()) if name in each.result.provides)


def _sees(user: Piece, name: str, provider: Piece) -> bool:
    if provider.is_import:
        return user.path == provider.path and any(name in it.variables | it.strings for it in (user.mirror, user.fork))
    if user.path == provider.path:
        return True
    is_apart = is_test(provider.path) and not is_test(user.path)
    return not is_apart and any(name in code.uses - code.variables for code in (user.mirror, user.fork))


def _some(names: Iterable[str]) -> str:
    return listing(sorted(names), _NAMES_SHOWN)


def _has_other_parameters(piece: Piece) -> bool:
    upstreams, forks = piece.mirror.function, piece.fork.function
    return bool(upstreams and forks and not _takes_calls_of(upstreams, forks))


def _takes_calls_of(function: FunctionNode, other: FunctionNode) -> bool:
    """Whether each call that fits the other also fits this one."""
    mine, theirs = signature(function), signature(other)
    if mine is None or theirs is None or mine.takes_kwargs or mine.takes_args:
        return True
    if isinstance(function, ast.AsyncFunctionDef) != isinstance(other, ast.AsyncFunctionDef):
        return False
    is_in_order = mine.positional[: len(theirs.positional)] == theirs.positional
    return is_in_order and {*theirs.keywords} <= {*mine.keywords} and {*mine.required} <= {*theirs.required}

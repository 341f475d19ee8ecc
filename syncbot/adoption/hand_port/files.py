"""Works out what becomes of each file that the fork shares with upstream. No file is ever removed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from syncbot.adoption.hand_port.engine_work import EditedFile, EngineWork
from syncbot.adoption.hand_port.pieces import PairedFile, Piece
from syncbot.adoption.hand_port.report import AdoptedFile, AdoptedStatus, UndoneEdit
from syncbot.adoption.hand_port.signs import EngineSigns, imports_in
from syncbot.audit.python.modules import Module, ModuleFinder
from syncbot.errors import SyncbotError
from syncbot.fork.merge_report import Notice
from syncbot.git.trees import source_file
from syncbot.merge.catch_up import catch_up, lines_by_origin
from syncbot.rewrite.record import Translation
from syncbot.rules.kinds.call import CallRule
from syncbot.rules.kinds.watch import WatchRule
from syncbot.rules.ruleset import RuleSet
from syncbot.rules.scope import in_scope
from syncbot.system.encoding import decode, encode
from syncbot.text import lines
from syncbot.text.language import is_prose
from syncbot.text.python.parsing import compiles
from syncbot.text.python.summary import Import
from syncbot.text.source import SourceFile, SourceTree
from syncbot.translate.mirror import Mirror, MirrorFile
from syncbot.translate.translator import Translator

_FOLLOWED = ("carried", "theirs")
_ASKED_FOR = "--restore names this file."
_WHOLE_FILE = "the whole file"


class Overrides(NamedTuple):
    """What the user decided, as in .gitignore."""

    keep: Sequence[str] = ()
    restore: Sequence[str] = ()


class FileChanges:
    """`earlier` is the mirrors under the rules that the fork has followed, oldest first."""

    def __init__(
        self,
        fork: SourceTree,
        earlier: Sequence[Mirror],
        new: Mirror,
        signs: EngineSigns,
        clients: RuleSet,
        overrides: Overrides,
    ) -> None:
        self._fork = fork
        self._earlier = earlier
        self._new = new
        self._signs = signs
        self._clients = Translator(clients)
        self._overrides = overrides
        self._require_same_paths()
        self._require_matches()
        self._translations = new.translations(it.path for it in new.files.values() if it.treatment != "unsafe")
        self._mirror = SourceTree(
            {path: source_file(path, new.files[path].source.mode, it.data) for path, it in self._translations.items()}
        )
        self._edited: dict[str, EditedFile] = {}
        self._whole: dict[str, list[UndoneEdit]] = {}
        """The files that are replaced or added as a whole."""
        self._updated: dict[str, bytes] = {}
        """With the new rules' lines, and all of the fork's edits."""
        self.contents: dict[str, bytes] = {}
        self.notices: list[Notice] = []
        self.gone: set[str] = set()
        """The functions, classes and constants that the fork had added, and that go."""

    def _require_same_paths(self) -> None:
        now = {file.upstream_path: file.path for file in self._new.files.values() if file.is_in_fork}
        for file in (file for mirror in self._earlier for file in mirror.files.values() if file.is_in_fork):
            path = now.get(file.upstream_path, file.path)
            if file.path in self._fork and path not in self._fork:
                raise SyncbotError(
                    f"the rules would move {file.path} to {path}",
                    "If you changed the rules, apply them with `syncbot merge` first. Otherwise use another --profile.",
                )

    def _require_matches(self) -> None:
        for option, patterns in self._overrides._asdict().items():
            for pattern in patterns:
                is_named = self._is_kept if option == "keep" else self._is_asked_for
                if not any(in_scope([pattern], path) and is_named(path) for path in self._new.files):
                    raise SyncbotError(
                        f"--{option} {pattern} matches no file that the fork has from upstream",
                        "Give the path from the top folder, and in full for a file that a rule keeps out.",
                    )
        if both := next((path for path in self._new.files if self._is_kept(path) and self._is_asked_for(path)), None):
            raise SyncbotError(f"--keep and --restore both name {both}", "Leave it out of one of them.")

    def _is_kept(self, path: str) -> bool:
        return in_scope(self._overrides.keep, path)

    def _is_asked_for(self, path: str) -> bool:
        """A file that a rule keeps out must be named by its path, so that a pattern lifts no rule by chance."""
        if self._is_followed(path):
            return in_scope(self._overrides.restore, path)
        return any(each.removeprefix("/") == path for each in self._overrides.restore)

    def work_out(self) -> None:
        self._signs.learn_reexports(self._mirror.written_in("python"))
        old = self._earlier[-1].files
        shared = [path for path in self._new.files if path in self._fork and path in old and not self._is_kept(path)]
        shared = [path for path in shared if old[path].treatment in _FOLLOWED and self._is_followed(path)]
        wanted = [path for path in shared if path in self._mirror and not self._mirror.holds(self._fork[path])]
        versions = [mirror.translations(path for path in wanted if path in mirror.files) for mirror in self._earlier]
        for path in shared:
            if path in wanted:
                self._update(self._fork[path], [each[path] for each in versions if path in each])
            elif path not in self._mirror and not self._fork[path].is_link and self._fork[path].language != "binary":
                self._note(path, "It stays as it is, since upstream's clone lacks its content.")
        self._updated = dict(self.contents)
        for path in filter(self._is_asked_for, self._mirror):
            self._restore(path)
        self._undo_the_port()
        self._add_what_is_imported()
        self.contents = {p: it for p, it in self.contents.items() if p not in self._fork or self._fork[p].data != it}

    def _is_followed(self, path: str) -> bool:
        return self._new.files[path].treatment in _FOLLOWED

    def _note(self, path: str, reason: str) -> None:
        self.notices.append(Notice(action="review", path=path, reason=reason))

    def _update(self, file: SourceFile, versions: Sequence[Translation]) -> None:
        """First, the lines that the fork never edited get what the new rules write, as they would in a merge."""
        path, data, now = file.path, file.data, self._translations[file.path]
        if file.language == "binary" or self._mirror[path].language == "binary":
            return
        if data == versions[-1].data:
            self.contents[path] = now.data
            return
        if (was := _as_followed(data, versions)).data != now.data:
            data = catch_up(path, data, was, now, self._new.translator.rules, adopted=True).ours
        if file.language == "python":
            clients = {rule.id for rule in self._clients.rules.of(CallRule)}
            if any(firing.rule in clients for firing in now.firings):
                data = self._clients.translate(path, data).data
            self._pair(SourceFile(path, data), self._mirror[path])
        self.contents[path] = data

    def _pair(self, ours: SourceFile, mirror: SourceFile) -> None:
        """Routes are read as committed: a rule can take back a route, but not the rest of a ported request."""
        committed = self._fork[ours.path]
        paired, unchanged = _paired(ours, mirror), _paired(committed, mirror)
        if paired is None or unchanged is None:
            self._note(ours.path, "It does not parse here or upstream, so the fork's edits of it all stay.")
            return
        written = {piece.name: piece.fork for piece in unchanged.pieces}
        for piece in paired.pieces:
            piece.written = written.get(piece.name, piece.written)
        watching = self._earlier[-1].translator.rules.of(WatchRule)
        watched_by = (it.id for it in watching if it.covers(self._new.files[ours.path].upstream_path, ours.path))
        self._edited[ours.path] = EditedFile(
            paired,
            bound=self._signs.bound(mirror),
            still_bound=self._signs.bound(ours)._replace(routes=self._signs.bound(committed).routes),
            direct=self._signs.direct(ours)._replace(routes=self._signs.direct(committed).routes),
            direct_upstream=self._signs.direct(mirror),
            watched_by=next(watched_by, None),
        )

    def _restore(self, path: str) -> None:
        ours, mirror = self._fork.get(path), self._mirror[path]
        if ours and path not in self.contents and ours.syntax and mirror.syntax:
            self._pair(ours, mirror)
        if path in self._edited:
            _return_whole(self._edited[path], _ASKED_FOR)
            return
        is_edited = ours is not None and self.contents.get(path, ours.data) != mirror.data
        changes = _changes(mirror.text, ours.text) if ours else []
        self._whole[path] = [UndoneEdit(name=_WHOLE_FILE, reason=_ASKED_FOR, lines=changes)] if is_edited else []
        self.contents[path] = mirror.data

    def _undo_the_port(self) -> None:
        staying = (file for file in self._fork.written_in() if file.path not in self._edited)
        others = {file.path: file.words for file in staying if not is_prose(file.path, file.language)}
        work = EngineWork(self._signs, self._edited.values(), others)
        work.decide()
        while broken := [each for each in self._edited.values() if _is_broken_by_mixing(each, work.gone)]:
            for file in broken:
                _return_whole(file, "The file would not compile with only some of its edits.")
            work.follow()
        self.gone = work.gone
        for piece, user in work.stranded():
            reason = "The fork's own definition stays, but code that used it returns to the mirror."
            detail = f"`{piece.name}`, used by `{user.name}`"
            self.notices.append(Notice(action="review", path=piece.path, reason=reason, detail=detail))
        self.contents |= {path: encode(file.paired.text(self.gone)) for path, file in self._edited.items()}

    def _add_what_is_imported(self) -> None:
        """A port may have done without a module of upstream's that the returning code imports."""
        finder = ModuleFinder(self._mirror, ())
        waiting = [(piece.path, each) for piece in self.undone_pieces() for each in piece.mirror.imports]
        waiting += [(path, each) for path in self._whole for each in imports_in(self._mirror[path])]
        while waiting:
            for path in self._files_behind(finder, *waiting.pop()):
                if path not in self._fork and path not in self.contents and not self._is_kept(path):
                    self._whole[path], self.contents[path] = [], self._mirror[path].data
                    waiting += [(path, each) for each in imports_in(self._mirror[path])]

    def _files_behind(self, finder: ModuleFinder, importer: str, statement: Import) -> Iterator[str]:
        """The module, and the packages around it."""
        name = statement.dotted
        while name.strip("."):
            module = finder.find(importer, name)
            if isinstance(module, Module) and module.path in self._mirror:
                yield module.path
            name = name.rpartition(".")[0]

    def undone_pieces(self) -> list[Piece]:
        return [piece for file in self._edited.values() for piece in file.pieces if piece.reason]

    def edited_files(self) -> list[EditedFile]:
        return list(self._edited.values())

    def followed_again(self) -> list[MirrorFile]:
        """The files that return although a rule keeps upstream's version out."""
        returning = {*self._whole, *(piece.path for piece in self.undone_pieces())}
        return [self._new.files[path] for path in sorted(returning) if not self._is_followed(path)]

    def lacking_engine_files(self) -> Iterator[str]:
        """Upstream's files that call the engine, and that the fork lacks although no rule says so."""
        for file in self._mirror.written_in("python"):
            if self._is_followed(file.path) and file.path not in self._fork and file.path not in self.contents:
                yield from [file.path] if any(self._signs.bound(file)) else ()

    def listed(self) -> Iterator[AdoptedFile]:
        for path in sorted(self.contents):
            pieces = [each for each in self._edited[path].pieces if each.is_edited] if path in self._edited else []
            if path not in self._fork:
                yield AdoptedFile(path=path, status="added")
                continue
            undone = self._whole.get(path) or [
                UndoneEdit(name=each.name, reason=each.reason, lines=changes)
                for each in pieces
                if each.reason and (changes := _changes(each.mirror.text, each.written.text))
            ]
            kept = [each.name for each in pieces if undone and not each.reason]
            status: AdoptedStatus = "updated" if not undone else "mixed" if kept else "returned"
            by_rules = _changes(self._fork[path].text, decode(self._updated.get(path, self._fork[path].data)))
            yield AdoptedFile(path=path, status=status, undone=undone, kept=kept, by_rules=by_rules)


def _paired(ours: SourceFile, mirror: SourceFile) -> PairedFile | None:
    if ours.syntax is None or mirror.syntax is None:
        return None
    return PairedFile(ours.path, (decode(mirror.data), mirror.syntax), (decode(ours.data), ours.syntax))


def _as_followed(data: bytes, versions: Sequence[Translation]) -> Translation:
    """Until it has merged under today's rules, a fork has some lines from those and some from the earlier ones."""
    present = set(lines.split(data))
    earlier, todays = lines_by_origin(versions[0]), lines_by_origin(versions[-1])
    chosen = []
    for origin in sorted(earlier.keys() | todays.keys()):
        found = (it[origin] for it in (todays, earlier) if origin in it and present.issuperset(it[origin]))
        chosen += [(origin, line) for line in next(found, todays.get(origin, []))]
    return Translation(b"".join(line for _, line in chosen), origins=tuple(origin for origin, _ in chosen))


def _is_broken_by_mixing(file: EditedFile, gone: set[str]) -> bool:
    is_mixed = len({piece.reason is None for piece in file.pieces if piece.is_edited}) > 1
    return is_mixed and not compiles(file.paired.text(gone))


def _return_whole(file: EditedFile, reason: str) -> None:
    for piece in file.pieces:
        piece.reason = piece.reason or (reason if piece.is_edited else None)


def _changes(before: str, after: str) -> list[str]:
    old, new = ([line.rstrip("\r\n") for line in lines.split(text) if line.strip()] for text in (before, after))
    changes: list[str] = []
    for hunk in lines.hunks(old, new):
        changes += (f"- {line}" for line in old[hunk.start : hunk.end])
        changes += (f"+ {line}" for line in new[hunk.new_start : hunk.new_end])
    return changes

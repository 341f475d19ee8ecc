"""What the fork could do before the adoption and may not afterwards, and the files that relied on it."""

import ast
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from syncbot.adoption.hand_port.engine_work import EditedFile
from syncbot.adoption.hand_port.pieces import Code, Piece
from syncbot.adoption.hand_port.report import Dependent
from syncbot.adoption.hand_port.signs import EngineSigns
from syncbot.audit.python.project import is_test
from syncbot.ledgers.gaps import Gap, Gaps
from syncbot.ledgers.patches import Patch
from syncbot.text.language import is_prose
from syncbot.text.python.summary import ParserOption
from syncbot.text.python.syntax import DefinitionNode, option, string
from syncbot.text.source import SourceTree, words
from syncbot.text.wording import listing


def _gap(kind: str, subject: str, capability: str, *evidence: str) -> Gap:
    name = re.sub(r"[^A-Za-z0-9]+", "-", subject).strip("-")
    return Gap(id=f"port-{kind}-{name}", capability=capability, evidence=list(evidence))


def _option_gap(lost: ParserOption, evidence: str) -> Gap:
    flag = max(lost.flags, key=len)
    return _gap("option", flag, f"The option {flag}", evidence)


def patch_paths(files: SourceTree, globs: Iterable[str], listed: Iterable[Patch]) -> list[str]:
    patterns = [*globs, *(patch.path for patch in listed)]
    return [path for path in files if any(fnmatchcase(path, pattern) for pattern in patterns)]


def patch_gaps(files: SourceTree, paths: Collection[str], ledger: Gaps) -> Iterator[Gap]:
    stems = Counter(PurePosixPath(path).stem for path in paths)
    for path in paths:
        name, stem = PurePosixPath(path).name, PurePosixPath(path).stem
        targets = re.findall(r"(?m)^\+\+\+ (?:b/)?(\S+)", files[path].text)
        evidence = [f"The runtime installs the engine without {path}, which changes {listing(targets) or 'it'}."]
        if provided := [gap.id for gap in ledger.walk() if gap.is_active and {path, name} & {*gap.patches}]:
            evidence.append(f"The ledger relies on it for {', '.join(provided)}.")
        gap = _gap("patch", stem if stems[stem] == 1 else path, f"What the engine patch {name} provides", *evidence)
        gap.patches = [path]
        yield gap


class Losses:
    """`flags` is those that the runtime and the engine define. `runtime` is the runtime's source."""

    def __init__(
        self,
        edited: Iterable[EditedFile],
        gone: Collection[str],
        after: SourceTree,
        signs: EngineSigns,
        flags: Collection[str],
        runtime: Mapping[str, str],
    ) -> None:
        self._files = [file for file in edited if not is_test(file.paired.path)]
        self._undone = [piece for file in self._files for piece in file.pieces if piece.reason]
        self._gone = gone
        self._after = [file for file in after.written_in() if file.path not in runtime]
        self._programs = [it for it in self._after if it.language == "python" and not is_test(it.path)]
        self._signs = signs
        self._flags = flags
        self._runtime = "\n".join(text for path, text in runtime.items() if path.endswith(".py"))

    def gaps(self) -> list[Gap]:
        kinds = (self._undefined_options, self._unread_options, self._routes, self._refusals, self._functions)
        return list({gap.id: gap for kind in kinds for gap in kind()}.values())

    def _lost_options(self) -> Iterator[tuple[Piece, ParserOption]]:
        defined = {
            flag for file in self._files for it in file.pieces for each in _options(it.result) for flag in each.flags
        }
        for piece in self._undone:
            for each in _options(piece.fork):
                if each.flags and not any(flag in defined or flag in self._flags for flag in each.flags):
                    yield piece, each

    def _undefined_options(self) -> Iterator[Gap]:
        """Options that set one value, such as a switch and its opposite, are one gap."""
        by_value: dict[str, Gap] = {}
        for piece, each in self._lost_options():
            by_value.setdefault(each.dest, _option_gap(each, f"{_place(piece)} defined it."))
        yield from by_value.values()

    def _unread_options(self) -> Iterator[Gap]:
        """These are the worst, since a run takes them without a word."""
        for piece in (each for file in self._files for each in file.pieces if each.is_edited and not each.reason):
            upstreams = {each.dest for each in _options(piece.mirror)}
            for each in (it for it in _options(piece.fork) if it.flags and it.dest not in upstreams):
                reader = next((it for it in self._undone if each.dest in it.fork.uses), None)
                read = re.compile(rf"""(?:\.|attr\(\w+, ["']){re.escape(each.dest)}\b""")
                if reader and not any(read.search(file.text) for file in self._programs):
                    yield _option_gap(each, f"It is still taken, but only {_place(reader)} read it.")

    def _routes(self) -> Iterator[Gap]:
        for file in self._files:
            for piece in (each for each in file.pieces if each.reason):
                routes = file.direct.routes_in(piece.written) - file.direct_upstream.routes_in(piece.mirror)
                for route in sorted(each for each in routes if not re.search(rf'{re.escape(each)}["?]', self._runtime)):
                    evidence = f"{_place(piece)} called it, and the runtime does not."
                    yield _gap("route", route, f"The engine's route {route}", evidence)

    def _refusals(self) -> Iterator[Gap]:
        ported: dict[str, list[str]] = {}
        for file in self._files:
            for piece in (it for it in file.pieces if it.reason and it.has_other_code and it.fork.calls):
                for gap in {gap for sign in file.signs_of(piece) if (gap := self._signs.gap_of(sign))}:
                    ported.setdefault(gap, []).append(f"The fork had ported {_place(piece)}, which meets that gap.")
        for gap, evidence in sorted(ported.items()):
            yield _gap("of", gap, f"What the fork could do of the runtime's gap {gap}", *evidence)

    def _functions(self) -> Iterator[Gap]:
        for file in self._files:
            added = (it for it in file.pieces if it.reason and it.is_added and not it.fork.binds.isdisjoint(self._gone))
            defined = (it.name for it in added if isinstance(it.fork.statements[0], DefinitionNode))
            if names := [name for name in defined if not any(part.startswith("_") for part in name.split("."))]:
                path = file.paired.path
                evidence = f"The fork had added that to {path}, and it goes with the port."
                yield _gap("code", path.removesuffix(".py"), f"The fork's {listing(names, len(names))}", evidence)

    def dependents(self) -> Iterator[Dependent]:
        """A plain word such as `start` counts only where it is imported."""
        flags = {flag for _, each in self._lost_options() for flag in each.flags}
        distinct = flags | {name for name in self._gone if "_" in name and not name.startswith("__")}
        for file in self._after:
            names, in_code = file.words & distinct, file.words
            if file.syntax and not file.words.isdisjoint({*flags, *self._gone}):
                code = Code(statements=file.syntax.body)
                imported = {each.name for each in code.imports if each.name and each.name in self._gone}
                names = (names - _defined_in(code)) | imported
                in_code = frozenset(code.uses | {word for it in code.nodes for word in words(string(it) or "")})
            if names:
                only_talks = is_prose(file.path, file.language) or names.isdisjoint(in_code)
                yield Dependent(path=file.path, names=sorted(names), is_prose=only_talks)


def _defined_in(code: Code) -> set[str]:
    """A file may have a name of its own that is spelt the same."""
    nodes = code.nodes
    variables = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    return variables | parameters | {node.name for node in nodes if isinstance(node, DefinitionNode)}


def _options(code: Code) -> list[ParserOption]:
    return [found for node in code.nodes if isinstance(node, ast.Call) and (found := option(node))]


def _place(piece: Piece) -> str:
    return f"`{piece.name}` in {piece.path}"

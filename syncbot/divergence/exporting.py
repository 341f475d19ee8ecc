"""Writes edits of the fork as a patch for upstream, which is proved to translate back to the fork's text."""

import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import cached_property
from pathlib import Path

import msgspec

from syncbot.divergence.costs import PlacedEdit
from syncbot.divergence.differences import DivergingFile
from syncbot.divergence.edit import ForkEdit
from syncbot.divergence.file_lines import FileLines
from syncbot.divergence.restoring import LeftEdit
from syncbot.divergence.survey import Survey
from syncbot.divergence.untranslating import GUESSES, Untranslator
from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork
from syncbot.git.blob_store import BlobStore
from syncbot.git.composing import Composer
from syncbot.git.diffs import tree_patch
from syncbot.git.runner import EXECUTABLE, FILE, Git
from syncbot.git.upstream import Range
from syncbot.learn.pairing import pair_lines
from syncbot.system.encoding import decode
from syncbot.text import lines
from syncbot.text.language import is_binary, language_of_bytes
from syncbot.text.lfs_pointer import lfs_object
from syncbot.text.lines import Hunk, LineSplice, spliced
from syncbot.text.syntax_faults import syntax_fault
from syncbot.text.wording import excerpt, first_few
from syncbot.translate.mirror import module_names

_NOT_THE_FORKS_WORK = {
    "stale": "It would undo a change of upstream's.",
    "rule": "It is only what an earlier translation wrote.",
    "layout": "It changes only the layout.",
    "order": "It changes only the order.",
    "missing": "It would delete upstream's file.",
}
"""These are exported only where a target names them singly."""
_NEVER = {"moved": "A patch cannot say where the fork keeps a file.", "line-ends": "It is only how the file was saved."}
_TERM = re.compile(r"-{0,2}\w+(?:[-.]\w+)*", re.ASCII)
_NAMED = 3


class ExportedPatch(msgspec.Struct, kw_only=True):
    onto: str
    """The upstream commit that it applies to."""
    edits: list[ForkEdit]
    left: list[LeftEdit]
    """The edits in the given paths that are not the fork's own work."""
    patch: str
    notes: list[str]


class NotExportableError(Exception):
    """Why some edits have no counterpart in upstream's terms."""


def export(fork: Fork, targets: Sequence[str], onto: str | None = None) -> ExportedPatch:
    """All that the targets name is exported, or nothing. `onto` is by default upstream's tip."""
    survey = Survey(fork, onto)
    selected, named = survey.select(targets)
    chosen, left = [], []
    for placed in selected:
        reason = (_NOT_THE_FORKS_WORK | _NEVER).get(placed.edit.kind)
        if reason and placed.edit.id not in named:
            left.append(LeftEdit(placed.edit, reason))
        else:
            chosen.append(placed)
    if not chosen:
        raise SyncbotError(
            " ".join([f"{first_few(targets, _NAMED)}: the fork has no work of its own there.", *survey.notes]),
            "Take an id from `syncbot divergence list`. Only committed edits count.",
        )
    if dirty := sorted({each.edit.path for each in chosen} & survey.protection.uncommitted):
        survey.notes.append(f"The patch lacks the uncommitted changes in {first_few(dirty, _NAMED)}.")
    exporter = Exporter(survey)
    try:
        patch = exporter.patch(chosen)
    except NotExportableError as refusal:
        raise exporter.explain(chosen, refusal) from None
    edits = [each.edit for each in chosen]
    return ExportedPatch(onto=survey.waiting.new, edits=edits, left=left, patch=decode(patch), notes=survey.notes)


class Exporter:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._mirror = survey.state.mirror
        self._composer: Composer = survey.state.taken.composer
        self._context = survey.differences.context
        self._untranslator = Untranslator(survey.state.fork.rules, self._context.lineage.translations.values())
        self._entries = self._composer.git.tree(self._mirror.tree)
        self._modules = module_names(self._entries)

    def explain(self, edits: Sequence[PlacedEdit], refusal: NotExportableError) -> SyncbotError:
        """Names the edits that are at fault, so that the others can be exported without them."""
        reasons = {edits[0].edit.id: str(refusal)} if len(edits) == 1 else {}
        for placed in edits if len(edits) > 1 else ():
            try:
                self.patch([placed])
            except NotExportableError as error:
                reasons[placed.edit.id] = str(error)
            if len(reasons) == _NAMED:
                break
        causes = [f"{e.where} ({e.id}) cannot be exported: {reasons[e.id]}" for e, _, _ in edits if e.id in reasons]
        return SyncbotError(
            "\n".join(causes) or f"these edits cannot be exported together: {refusal}",
            "Name other edits by their ids from `syncbot divergence list`, or write this change for upstream by hand.",
        )

    def patch(self, edits: Sequence[PlacedEdit]) -> bytes:
        git, onto = self._composer.git, self._survey.waiting.new
        by_path: dict[str, list[PlacedEdit]] = defaultdict(list)
        for placed in edits:
            if placed.edit.kind in _NEVER:
                raise NotExportableError(_NEVER[placed.edit.kind])
            by_path[placed.edit.path].append(placed)
        store, entries = BlobStore(git), dict(self._entries)
        for group in by_path.values():
            file, kinds = group[0].file, {each.edit.kind for each in group}
            path = file.source.upstream_path if file.source else self._upstream_path(file.path)
            if file.fork is None:
                del entries[path]
                continue
            if file.fork.is_link or (file.mirror and file.mirror.is_link):
                raise NotExportableError("It is a link or a submodule.")
            own_mode = EXECUTABLE if file.fork.is_executable else FILE
            mode = own_mode if kinds & {"mode", "added"} else entries[path].mode
            entries[path] = store.add(mode, self._content(path, group, store))
        composed = self._composer.apply(Range(self._mirror.tree, store.write_tree(entries)), onto)
        if composed.clashes:
            cutoff = self._survey.waiting.old[:9]
            raise NotExportableError(
                f"Upstream at {onto[:9]} has other text at that place of {first_few(composed.clashes, _NAMED)}. "
                + (f"Merge first, or use `--onto {cutoff}`." if onto[:9] != cutoff else "It needs a picked commit.")
            )
        patch = tree_patch(git, onto, composed.tree)
        if not patch:
            raise NotExportableError(f"Upstream at {onto[:9]} has this already.")
        _require_that_it_applies(git, onto, patch)
        return patch

    def _upstream_path(self, path: str) -> str:
        """For a new file: its folder as upstream has it, and its name with upstream's words."""
        folder, _, name = path.rpartition("/")
        siblings = (each for each in self._mirror.files.values() if each.path.rpartition("/")[0] == folder)
        folders = dict.fromkeys(each.upstream_path[: each.upstream_path.rfind("/") + 1] for each in siblings)
        beside = (each + guess for each in folders for guess in self._untranslator.guesses(name))
        for guess in (*beside, *self._untranslator.guesses(path)):
            if self._mirror.translator.place(guess)[:2] == (path, "carried") and guess not in self._entries:
                return guess
        raise NotExportableError("No path of upstream's translates to this one.")

    def _content(self, path: str, edits: Sequence[PlacedEdit], store: BlobStore) -> bytes:
        file = edits[0].file
        assert file.fork
        if any(each.edit.kind in ("added", "binary") for each in edits):
            data = file.fork.data
            if lfs_object(data) or file.fork.digest in self._lacking:
                raise NotExportableError("Its content is in Git LFS, or is not in this clone.")
            if is_binary(data) or file.fork.language == "binary":
                return data
            own = FileLines(data)
            guesses = [list(self._untranslator.guesses(line)) for line in own.lines]
            return self._verified(path, own, [(0, len(own.lines), guesses)], own.lines)
        original, hunks = store.read(self._entries[path]), [hunk for each in edits for hunk in each.hunks]
        if not hunks:
            return original
        source, translated = FileLines(original), FileLines(self._translate(path, original)).lines
        wanted = spliced(translated, ((hunk.start, hunk.end, file.fork_lines([hunk])) for hunk in hunks))
        changes = [change for hunk in hunks for change in self._changes(file, hunk, source.lines)]
        folded = {line for hunk in hunks for line in _folded_lines(file, hunk)}
        try:
            data = self._verified(path, source, deepcopy(changes), wanted)
        except NotExportableError:
            if not folded:
                raise
            data = self._verified(path, source, [*changes, *((line, line + 1, []) for line in folded)], wanted)
        _require_what_the_rules_drop(file, hunks, source.lines, FileLines(data).lines)
        return data

    @cached_property
    def _lacking(self) -> set[str]:
        git = self._survey.state.fork.git
        entries = git.tree(self._survey.differences.head)
        missing = git.missing(entry.oid for entry in entries.values())
        return {file.digest for path, file in self._context.fork.items() if entries[path].oid in missing}

    def _changes(
        self, file: DivergingFile, hunk: Hunk, source: Sequence[str]
    ) -> Iterator[tuple[int, int, list[list[str]]]]:
        """Upstream's lines to replace, and the guesses for each new one. Lines that the rules drop stay."""
        old, new = file.mirror_lines([hunk]), file.fork_lines([hunk])
        origins = [file.translation.upstream_line(number) - 1 for number in range(hunk.start + 1, hunk.end + 1)]
        edited = {line: index for index, line in pair_lines([*map(str.strip, old)], [*map(str.strip, new)])}
        moved = {line: index for index, line in enumerate(file.theirs.lines)}
        position = file.upstream_span(hunk)[0]
        placed: dict[int, list[list[str]]] = defaultdict(list)
        for index, line in enumerate(new):
            if index and origins:  # the first and the last line stay around those that the rules drop
                position = max(position, origins[-1 if index == len(new) - 1 else edited.get(index, 0)])
            was = moved.get(line, hunk.start + edited[index] if index in edited else None)
            pair = () if was is None else (file.theirs.lines[was], source[file.translation.upstream_line(was + 1) - 1])
            placed[position].append(list(self._untranslator.guesses(line, *pair)))
        yield from ((start, start, guesses) for start, guesses in placed.items())
        yield from ((origin, origin + 1, []) for origin in set(origins))

    def _verified(
        self, path: str, source: FileLines, changes: Sequence[tuple[int, int, list[list[str]]]], wanted: list[str]
    ) -> bytes:
        """Moves on to the next guess for each line that does not come back as the fork has it."""
        ordered = sorted(changes, key=lambda change: change[:2])
        for _ in range(GUESSES):
            splices: list[LineSplice] = [(start, end, [each[0] for each in new]) for start, end, new in ordered]
            data = source.replaced(splices)
            translation = self._mirror.translator.translate(path, data, self._foreign(path, data))
            result = FileLines(translation.data).lines
            if result == wanted:
                self._require_sense(path, source.replaced([]), data, splices)
                return data
            wrong = {translation.upstream_line(number) for number, line in enumerate(result, 1) if line not in wanted}
            doubtful = [each for number, each in _numbered(ordered) if number in wrong and len(each) > 1]
            if not doubtful:
                break
            for guesses in doubtful:
                del guesses[0]
        first = lines.hunks(wanted, result)[0]
        if own := "".join(wanted[first.start : first.end]).strip():
            raise NotExportableError(f"No text of upstream's was found that the rules translate to `{excerpt(own)}`.")
        extra = excerpt("".join(result[first.new_start : first.new_end]))
        raise NotExportableError(f"The rules would still write `{extra}` there, which the fork does not have.")

    def _foreign(self, path: str, data: bytes) -> frozenset[str]:
        return frozenset(self._mirror.translator.translate(path, data).packages) - self._modules - module_names([path])

    def _translate(self, path: str, data: bytes) -> bytes:
        return self._mirror.translator.translate(path, data, self._foreign(path, data)).data

    def _require_sense(self, path: str, before: bytes, after: bytes, splices: Sequence[LineSplice]) -> None:
        """A swap of names can make a flag or module that upstream's engine lacks, and that still translates back."""
        config = self._survey.state.fork.config
        signs = [
            word.lower() for word in (*config.audit.engine_words, *([config.engine.name] if config.engine else []))
        ]
        terms = (term for _, _, new in splices for line in new for term in _TERM.findall(line))
        for term in dict.fromkeys(terms) if signs else ():
            own = self._context.lineage.renamed(path, term)
            is_the_engines = any(sign in f"{term} {own}".lower() for sign in signs)
            if is_the_engines and not any(term in text for text in self._upstream_texts):
                raise NotExportableError(f"It uses `{own}` of the fork's engine, and upstream has nothing like that.")
        language = language_of_bytes(path, after)
        if (fault := syntax_fault(language, decode(after))) and not syntax_fault(language, decode(before)):
            raise NotExportableError(f"Without the file's other edits, upstream's file would not parse: {fault.cause}")

    @cached_property
    def _upstream_texts(self) -> list[str]:
        return [file.text for file in self._context.lineage.originals.values()]


def _require_what_the_rules_drop(
    file: DivergingFile, hunks: Sequence[Hunk], old: Sequence[str], new: Sequence[str]
) -> None:
    """The fork never sees that text, so translating back cannot show that it was lost or cut off from its command."""
    removed = {line for each in hunks if each.new_start == each.new_end for line in range(*file.upstream_span(each))}
    dropped = [each for each in file.translation.firings if each.action == "dropped" and each.line - 1 not in removed]
    before, after = ("".join(side).replace("\\\n", " ").split("\n") for side in (old, new))
    for text, number in Counter(" ".join(each.before.replace("\\\n", " ").split()) for each in dropped).items():
        was, now = ([line for each in side if text in (line := " ".join(each.split()))] for side in (before, after))
        is_cut_off = sum(line.startswith(text) for line in now) > sum(line.startswith(text) for line in was)
        if is_cut_off or sum(line.count(text) for line in now) < min(number, sum(line.count(text) for line in was)):
            raise NotExportableError(f"Upstream has `{excerpt(text)}` there, which the rules drop, and would lose it.")


def _folded_lines(file: DivergingFile, hunk: Hunk) -> set[int]:
    """Upstream's lines beside a hunk that a rule joined into one of its lines, as when it folds several flags."""
    translation, (start, end) = file.translation, file.upstream_span(hunk)
    if not translation.origins or start == end:
        return set()
    spans = [(each.rule, range(each.line - 1, each.last_line)) for each in translation.firings]
    rules = {rule for rule, span in spans if span.start < end and start < span.stop}
    gone = {line for rule, span in spans if rule in rules for line in span if line + 1 not in translation.origins}
    while start - 1 in gone:
        start -= 1
    while end in gone:
        end += 1
    return gone.intersection(range(start, end))


def _numbered(changes: Sequence[tuple[int, int, list[list[str]]]]) -> Iterator[tuple[int, list[str]]]:
    """The guesses for each new line, with the number that it has in the new file."""
    shift = 1
    for start, end, new in changes:
        yield from enumerate(new, start + shift)
        shift += len(new) - (end - start)


def _require_that_it_applies(git: Git, onto: str, patch: bytes) -> None:
    with tempfile.TemporaryDirectory(prefix="syncbot-") as folder:
        index = git.with_environment(GIT_INDEX_FILE=str(Path(folder, "index"))).with_options(
            "-c", "core.splitIndex=false"
        )
        index.run("read-tree", onto)
        result = index.attempt("apply", "--cached", "--check", "--whitespace=nowarn", stdin=patch)
    if result.status:
        raise NotExportableError(f"git apply refuses the patch: {result.errors}")

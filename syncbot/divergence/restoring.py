"""Takes needless edits back, as one staged change."""

import subprocess
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import nullcontext

import msgspec

from syncbot.audit.merge_checks import merge_findings
from syncbot.divergence.costs import PlacedEdit
from syncbot.divergence.edit import Consent, ForkEdit
from syncbot.divergence.file_lines import FileLines
from syncbot.divergence.survey import Survey
from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork
from syncbot.formats.finding import Finding
from syncbot.git.blob_store import BlobStore
from syncbot.git.diffs import tree_patch
from syncbot.git.locks import exclusive, private_index
from syncbot.git.runner import Git
from syncbot.merge import checkout
from syncbot.merge.formatter import formatter_command, run_formatter
from syncbot.system.encoding import decode
from syncbot.text import lines
from syncbot.text.spans import Span
from syncbot.text.syntax_faults import syntax_fault


class LeftEdit(msgspec.Struct):
    edit: ForkEdit
    reason: str


class Restoration(msgspec.Struct, kw_only=True):
    is_staged: bool = False
    restored: list[ForkEdit] = []
    left: list[LeftEdit] = []
    """The edits that look needless, and that stay."""
    diff: str = ""
    findings: list[Finding] = []
    """What the fast checks find that the fork did not have before."""
    conflicts_before: int | None = None
    """Those of a merge of the waiting commits; absent if none wait, or if nothing is taken back."""
    conflicts_after: int | None = None
    notes: list[str] = []


def restore(
    fork: Fork,
    targets: Sequence[str] = (),
    also: Collection[Consent] = (),
    until: str | None = None,
    dry_run: bool = False,
) -> Restoration:
    """Without `also` it takes only what is proved the same, and the edits that a target names singly."""
    with nullcontext() if dry_run else exclusive(fork.git), fork.git.scratch() as scratch:
        if not dry_run:
            checkout.require_no_operation(fork.git)
        survey = Survey(fork, until)
        restorer = _Restorer(survey, scratch, *survey.select(targets), also)
        result, tree = restorer.plan()
        head = survey.differences.head
        before = survey.conflicts(scratch, head) if result.restored else None
        if before and (after := survey.conflicts(scratch, scratch.synthetic_commit(tree, [head]))):
            result.conflicts_before, result.conflicts_after = before.count, after.count
        result.notes = list(dict.fromkeys(survey.notes))
        if result.restored and not dry_run:
            with private_index(fork.git) as git:
                checkout.check_out(git, restorer.write_tree(git))
            result.is_staged = True
    return result


class _Restorer:
    def __init__(
        self, survey: Survey, git: Git, edits: Sequence[PlacedEdit], named: set[str], also: Collection[Consent]
    ) -> None:
        self._survey = survey
        self._git = git
        self._named = named
        self._left: list[LeftEdit] = []
        self._chosen: dict[str, list[PlacedEdit]] = defaultdict(list)
        for placed in edits:
            edit = placed.edit
            if edit.needs is None and edit.id in named:
                raise SyncbotError(
                    f"{edit.where} ({edit.id}) cannot be taken back. {edit.protected or _own_work(edit)}",
                    "Leave it out of the command, or edit the file by hand.",
                )
            if edit.needs is not None and (edit.id in named or set(edit.needs) <= set(also)):
                self._chosen[edit.path].append(placed)
            elif edit.needs:
                self._left.append(LeftEdit(edit, f"It needs {' '.join(f'--also {each}' for each in edit.needs)}."))
            elif edit.protected and placed.hunks and edit.kind != "own":
                self._left.append(LeftEdit(edit, edit.protected))

    def plan(self) -> tuple[Restoration, str]:
        survey, head = self._survey, self._survey.differences.head
        for path in self._chosen:
            self._keep_formatted(path)
            self._keep_sound(path)
        while True:
            tree = self.write_tree(self._git)
            is_changed = any(self._chosen.values())
            findings = (
                merge_findings(survey.state.fork, survey.state.mirror, head, tree, self._git) if is_changed else []
            )
            if not self._leave_faulty(findings):
                break
        result = Restoration(
            restored=[each.edit for edits in self._chosen.values() for each in edits],
            left=sorted(self._left, key=lambda each: (each.edit.path, each.edit.line or 0)),
            diff=decode(tree_patch(self._git, head, tree)),
            findings=findings,
        )
        return result, tree

    def write_tree(self, git: Git) -> str:
        store, entries = BlobStore(git), git.tree(self._survey.differences.head)
        for path, edits in self._chosen.items():
            if edits:
                entries[path] = store.add(entries[path].mode, _restored(edits))
        return store.write_tree(entries)

    def _leave(self, placed: PlacedEdit, reason: str) -> None:
        self._chosen[placed.edit.path].remove(placed)
        self._left.append(LeftEdit(placed.edit, reason))

    def _at(self, path: str, spans: Iterable[Span]) -> list[PlacedEdit]:
        """The edits that would be at these lines of the result, but for those that were asked for singly."""
        edits, spans = self._chosen.get(path, []), list(spans)
        found, shift = {}, 0
        for hunk, placed in sorted(((hunk, each) for each in edits for hunk in each.hunks), key=lambda pair: pair[0]):
            start, length = hunk.new_start + shift, hunk.end - hunk.start
            shift += length - (hunk.new_end - hunk.new_start)
            is_point = not length
            if any(a < start + length + (is_point or a == b) and start - (is_point or a == b) < b for a, b in spans):
                found[placed.edit.id] = placed
        return [placed for name, placed in found.items() if name not in self._named]

    def _keep_formatted(self, path: str) -> None:
        """Layout that the fork's formatter wants is not needless, since its CI would ask for it again."""
        fork, edits = self._survey.state.fork, self._chosen[path]
        command = formatter_command(fork, path)
        if command is None or not any(each.edit.kind in ("layout", "order") for each in edits):
            return
        data = _restored(edits)
        try:
            changes = lines.hunks(FileLines(data).lines, FileLines(run_formatter(command, fork, data)).lines)
        except (OSError, subprocess.SubprocessError):
            self._survey.notes.append(f"The formatter {command[0]} did not run, so it may undo some of this layout.")
            return
        for placed in self._at(path, (change[:2] for change in changes)):
            if placed.edit.kind in ("layout", "order"):
                self._leave(placed, "The fork's formatter would make this edit again.")

    def _keep_sound(self, path: str) -> None:
        """Each proof is of one edit, so it is made again of all together."""
        edits = self._chosen[path]
        if not edits or self._is_sound(edits):
            return
        taken: list[PlacedEdit] = []
        for placed in sorted(edits, key=lambda each: each.edit.proof is None):
            if self._is_sound([*taken, placed]):
                taken.append(placed)
            elif placed.edit.proof:
                self._leave(placed, "The proof does not hold for it together with the file's other edits.")
            else:
                self._leave(placed, "The file would no longer parse.")

    def _is_sound(self, edits: Sequence[PlacedEdit]) -> bool:
        file = edits[0].file
        assert file.fork
        if proved := [hunk for each in edits if each.edit.proof for hunk in each.hunks]:
            judgement = self._survey.prover(file).judge(proved)
            if not (judgement and judgement.proof):
                return False
        if all(each.edit.proof for each in edits):
            return True
        try:
            texts = (file.text_without(hunks) for hunks in ((), [hunk for each in edits for hunk in each.hunks]))
            before, after = (syntax_fault(file.fork.language, text) for text in texts)
        except RecursionError:
            return False
        return after is None or before is not None

    def _leave_faulty(self, findings: Sequence[Finding]) -> bool:
        """Whether any edit had to stay, because the mirror's lines would bring a finding."""
        faulty: dict[str, tuple[PlacedEdit, Finding]] = {}
        for finding in findings:
            spans = [(line - 1, line) for line in (finding.line, *finding.more_lines) if line]
            faulty |= {each.edit.id: (each, finding) for each in self._at(finding.path, spans)}
        # What one commit of upstream's did is taken whole, or not at all.
        commits = {each.edit.remark: finding for each, finding in faulty.values() if each.edit.kind == "stale"}
        for each in (each for edits in self._chosen.values() for each in edits if each.edit.remark in commits):
            faulty |= {} if each.edit.id in self._named else {each.edit.id: (each, commits[each.edit.remark])}
        for placed, finding in faulty.values():
            self._leave(placed, f"It would bring a fault into {finding.path}: {finding.message} [{finding.check}]")
        for path in {placed.edit.path for placed, _ in faulty.values()}:
            self._keep_sound(path)
        return bool(faulty)


def _restored(edits: Sequence[PlacedEdit]) -> bytes:
    file = edits[0].file
    return file.ours.replaced(file.undoing(hunk for each in edits for hunk in each.hunks))


def _own_work(edit: ForkEdit) -> str:
    return "It is the fork's own work." if edit.line else "It is about the whole file."

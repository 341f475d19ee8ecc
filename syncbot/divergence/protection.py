"""Says which edits `restore` must leave: those that are accepted, owned, or in a file with uncommitted work."""

from collections.abc import Sequence

from syncbot.audit.lineage import Lineage
from syncbot.audit.occurrences import ABOUT_A_WHOLE_FILE
from syncbot.divergence.differences import DivergingFile
from syncbot.fork.state import ForkState
from syncbot.git.index import read_index
from syncbot.ledgers.divergences import NOTHING, AcceptedFinding, Divergences, content_digest
from syncbot.merge.checkout import uncommitted
from syncbot.text.lines import Hunk


class Protection:
    def __init__(self, state: ForkState, lineage: Lineage) -> None:
        self._ledger = state.ledgers.read(Divergences)
        self._lineage = lineage
        self._hidden = {path for path, each in read_index(state.fork.git).items() if each.is_hidden}
        self.uncommitted = set(uncommitted(state.fork.git))

    def of(self, file: DivergingFile, hunks: Sequence[Hunk]) -> str | None:
        """An accepted divergence counts also after one side has changed, since a person has yet to review that."""
        if accepted := next((each for each in self._ledger.divergences if each.path == file.path), None):
            return f"The file's divergence is accepted: {accepted.reason}"
        for finding in self._ledger.findings:
            if finding.path == file.path and _concerns(finding, file, hunks):
                return f"Its {finding.check} is accepted: {finding.reason}"
        if rule := self._owner(file, hunks):
            return f"The rule {rule} leaves this part to the fork."
        if file.path in self.uncommitted:
            return "The file has uncommitted changes."
        return (
            "The file is not checked out, or git is told to ignore its changes." if file.path in self._hidden else None
        )

    def _owner(self, file: DivergingFile, hunks: Sequence[Hunk]) -> str | None:
        for side, spans in ((file.mirror, [each[:2] for each in hunks]), (file.fork, [each[2:] for each in hunks])):
            for rule, owned in self._lineage.owned_sections(side) if side and hunks else ():
                if any(start + 1 < owned.stop and owned.start <= end for start, end in spans):
                    return rule.id
        return None


def _concerns(finding: AcceptedFinding, file: DivergingFile, hunks: Sequence[Hunk]) -> bool:
    if finding.check in ABOUT_A_WHOLE_FILE:
        return True
    if not hunks:
        return finding.check in ("omitted-file", "lost-executable-bit")
    if finding.fork in (content_digest(line.strip()) for line in file.fork_lines(hunks)):
        return True
    lacking, subject = " ".join("".join(file.mirror_lines(hunks)).split()), finding.subject.removesuffix("...")
    names = (subject,) if " " in subject else (subject, subject.rpartition(".")[2])
    return finding.mirror != NOTHING and any(name and name in lacking for name in names)

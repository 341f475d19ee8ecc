"""Works out what a file holds once some of its conflicts are answered, and writes that."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from syncbot.conflicts.open_merge import UNFINISHED, OpenFile, OpenMerge, Unanswered
from syncbot.errors import SyncbotError
from syncbot.fork.pending_merge import PENDING, RecordedAnswer, to_json
from syncbot.formats.editing import write_atomically
from syncbot.git.attributes import marker_sizes
from syncbot.git.index import is_inside, read_index
from syncbot.git.locks import private_index
from syncbot.git.ort import OURS, THEIRS
from syncbot.git.runner import TreeEntry
from syncbot.ledgers.history import DroppedChanges
from syncbot.merge import checkout
from syncbot.merge.accounting.gate import with_answers
from syncbot.merge.blockers import work_tree_text
from syncbot.merge.resolving.resolver import Answer
from syncbot.system.encoding import encode, without_byte_order_mark
from syncbot.text import conflict_blocks, lines
from syncbot.text.conflict_blocks import Block, Segment

Take = Literal["ours", "theirs", "both", "suggestion"]

STAGES = {"ours": OURS, "theirs": THEIRS}
_SET_ASIDE = ("file/directory", "distinct modes", "distinct types")
"""Git puts one side of such a conflict under a name of its own making."""
_LINES_OF_A_WHOLE_FILE = 4


class Outcome(NamedTuple):
    """A file with answers in it. With neither `segments` nor `entry`, it is removed."""

    file: OpenFile
    answered: list[Unanswered]
    segments: list[Segment] | None = None
    entry: TreeEntry | None = None
    """One side's file, link or submodule as it is."""
    texts: Mapping[str, str] = {}
    """By id, what took the place of each block."""

    @property
    def is_whole(self) -> bool:
        return len(self.segments or ()) <= 1

    def text(self, side: str = "ours") -> str | None:
        """With that side of the blocks that are left."""
        if self.segments is not None:
            return conflict_blocks.taking(self.segments, side)
        stage = next((stage for stage, entry in self.file.stages.items() if entry == self.entry), 0)
        return self.file.side_text(stage)


class Credit(NamedTuple):
    by: Literal["person", "program"]
    who: str | None
    reason: str


def taking(merge: OpenMerge, file: OpenFile, conflicts: list[Unanswered], take: Take) -> Outcome:
    if not file.segments:
        return _taking_whole(merge, file, take)
    return _with_texts(file, {each.id: _taken(file, each, take) for each in conflicts}, take)


def with_block(merge: OpenMerge, file: OpenFile, conflict: Unanswered, text: str) -> Outcome:
    if conflict.segment is None:
        return with_file(merge, file, text)
    _require_no_markers(merge, text)
    above, below = (_stripped(str(file.segments[conflict.segment + step])) for step in (-1, 1))
    first, last, given = _stripped(str(file.segments[0])), _stripped(str(file.segments[-1])), _stripped(text)
    has_both_ends = given[: len(first)] == first and given[len(given) - len(last) :] == last
    if has_both_ends and (above or below) and len(first) + len(last) >= _LINES_OF_A_WHOLE_FILE:
        raise SyncbotError(
            f"the answer to {conflict.id} is a whole file, and not the lines of one block",
            f"Give it for the path, {file.path}, or cut it down to the block.",
        )
    return _with_texts(file, {conflict.id: _fitted(without_byte_order_mark(text), file, conflict)}, None)


def with_file(merge: OpenMerge, file: OpenFile, text: str) -> Outcome:
    _require_no_markers(merge, text)
    return Outcome(file, file.conflicts, [text])


def _stripped(text: str) -> list[str]:
    return [line.strip() for line in without_byte_order_mark(text).splitlines() if line.strip()]


def _require_no_markers(merge: OpenMerge, text: str) -> None:
    if line := merge.pending.labels.first_marker(text):
        raise SyncbotError(f"the answer has a conflict marker in its line {line}", "Take the markers out.")


def _taken(file: OpenFile, conflict: Unanswered, take: Take) -> str:
    block = file.block(conflict)
    assert block is not None
    if take != "suggestion":
        return "".join({"ours": block.ours, "theirs": block.theirs, "both": block.ours + block.theirs}[take])
    if conflict.reported.suggestion is None or not conflict.is_as_written:
        raise SyncbotError(f"{conflict.id} in {file.path} has no suggestion", "Take a side, or use --from FILE.")
    return _fitted(conflict.reported.suggestion, file, conflict)


def _fitted(text: str, file: OpenFile, conflict: Unanswered) -> str:
    """As whole lines, that end as those of the block do."""
    block = file.block(conflict) or Block((), (), ())
    ends = {line.endswith("\r\n") for side in block for line in side}
    text += "\n" if text and not text.endswith("\n") else ""
    return text.replace("\r\n", "\n").replace("\n", "\r\n" if True in ends else "\n") if len(ends) == 1 else text


def _with_texts(file: OpenFile, texts: dict[str, str], take: Take | None) -> Outcome:
    answered = [each for each in file.conflicts if each.id in texts and each.segment is not None]
    answers = {each.segment or 0: texts[each.id] for each in answered}
    last = len(file.segments) - 2
    if last in answers and not file.segments[-1] and _lacks_last_newline(file, take):
        answers[last] = answers[last].removesuffix("\n").removesuffix("\r")  # git ends each block's last line
    segments = with_answers(file.segments, {index: Answer(lines.split(text)) for index, text in answers.items()})
    return Outcome(file, answered, segments, texts=texts)


def _lacks_last_newline(file: OpenFile, take: Take | None) -> bool:
    stages = [STAGES[take]] if take in STAGES else STAGES.values()
    return all(not file.sides.get(stage, b"\n").endswith(b"\n") for stage in stages)


def _taking_whole(merge: OpenMerge, file: OpenFile, take: Take) -> Outcome:
    conflict, path = file.conflicts[0], file.path
    if take == "suggestion":
        raise SyncbotError(f"{conflict.id} in {path} has no suggestion", "Take a side, or use --from FILE.")
    if take == "both":
        text = work_tree_text(merge.fork, path)
        if file.stages and (text is None or None in map(file.side_text, STAGES.values())):
            raise SyncbotError(f"the two sides of {path} cannot be joined", "Take `ours` or `theirs`.")
        return Outcome(file, file.conflicts) if text is None else with_file(merge, file, text)
    if conflict.reported.kind == UNFINISHED and file.written:
        return Outcome(file, file.conflicts, [conflict_blocks.taking(file.written, take)])
    if not file.stages:
        raise SyncbotError(
            f"the conflict at {path} has no sides to take: {conflict.reported.message}",
            "Move the files as you want them, and accept that with `--take both`.",
        )
    entry = file.stages.get(STAGES[take])
    is_set_aside = path.endswith(("~fork", "~upstream")) and any(it.kind in _SET_ASIDE for it in file.result.conflicts)
    if entry and is_set_aside:
        raise SyncbotError(
            f"{path} is a name that git made up, since the other side has something else at its place",
            "Clear that place or choose another, move the file there, and `git add` both paths.",
        )
    if entry and entry.is_file and STAGES[take] not in file.sides:
        raise SyncbotError(
            f"this clone lacks that side of {path}", "Use --from FILE, or the clone that made the merge."
        )
    return Outcome(file, file.conflicts, entry=entry)


def write(merge: OpenMerge, outcome: Outcome, credit: Credit, dropped: Iterable[DroppedChanges]) -> None:
    """Stages the file once it is whole, and records the answers with the merge."""
    fork, pending, path = merge.fork, merge.pending, outcome.file.path
    if not is_inside(fork.root, path):
        raise SyncbotError(f"{path} lies behind a link", "Remove the link, or resolve the conflict with git.")
    with private_index(fork.git) as git:
        if outcome.segments is None:
            checkout.restore(git, git.write_tree({path: outcome.entry} if outcome.entry else {}), [path])
        else:
            text = conflict_blocks.render(outcome.segments, pending.labels, marker_sizes(git, [path])[path])
            write_atomically(fork.root / path, encode(text))
            checkout.stage(git, [path] if outcome.is_whole else [])
        staged = read_index(git, path).get(path)
        answers = [
            RecordedAnswer(
                path=path,
                numbers=list(each.numbers),
                text=outcome.texts.get(each.id),
                blob=staged.entry.oid if staged and each.id not in outcome.texts else None,
                **credit._asdict(),
            )
            for each in outcome.answered
        ]
        answers[0].dropped = [each for each in dropped if each.side == "fork"]
        pending.answers += answers
        write_atomically(fork.root / PENDING, to_json(pending))
        checkout.stage(git, [PENDING])

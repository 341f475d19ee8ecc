"""Hands conflicts to a program, one at a time, and keeps only the answers that pass the checks."""

import json
import shlex
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from syncbot.conflicts import answers
from syncbot.conflicts.answers import Credit
from syncbot.conflicts.guard import EDITS_REF, Guard
from syncbot.conflicts.judging import Judge, Refusal, Reply
from syncbot.conflicts.listing import Describer
from syncbot.conflicts.open_merge import OpenFile, OpenMerge, Unanswered
from syncbot.conflicts.resolving import NotAnswered, ResolveReport, answering
from syncbot.conflicts.selecting import select
from syncbot.errors import SyncbotError
from syncbot.fork.processes import Streams, run_script
from syncbot.fork.repository import Fork
from syncbot.system.encoding import decode, without_byte_order_mark
from syncbot.system.progress import step
from syncbot.text.wording import excerpt, first_few

_LONGEST_REPLY = 8 * 2**20
_NOT_RUN = (126, 127)
_MOST_WITHOUT_A_REPLY = 3
_NAMED = 5


class AnsweringProgram(NamedTuple):
    command: str
    tries: int = 3
    seconds: int = 300

    @property
    def name(self) -> str:
        """For the history. Its variables and options may hold a key, and its folders are private."""
        try:
            words = [word for word in shlex.split(self.command) if "=" not in word]
        except ValueError:
            words = []
        scripts = [word for word in words[1:2] if not word.startswith("-") and Path(word).suffix]
        return excerpt(" ".join(Path(word).name for word in (*words[:1], *scripts)))


def resolve_with(
    fork: Fork, program: AnsweringProgram, names: Sequence[str] = (), kinds: Sequence[str] = ()
) -> ResolveReport:
    with answering(fork) as (merge, report):
        wanted = [each.id for _, conflicts in select(merge, names, kinds) for each in conflicts]
        if not wanted:
            return report
        asker = _Asker(merge, program, report)
        for number, name in enumerate(wanted, 1):
            merge = OpenMerge(fork)
            for file, conflict in [(it, each) for it in merge.files for each in it.conflicts if each.id == name]:
                with step(f"Asking about conflict {number} of {len(wanted)}"):
                    asker.settle(merge, file, conflict)
        done = {each.id for each in report.answered}  # an answer for a whole file settles its earlier blocks too
        report.unanswered = [each for each in report.unanswered if each.id not in done]
    return report


class _Asker:
    def __init__(self, merge: OpenMerge, program: AnsweringProgram, report: ResolveReport) -> None:
        self._program = program
        self._report = report
        self._describer = Describer(merge, with_checks=True)
        if self._describer.unchecked:
            raise SyncbotError(f"answers cannot be checked here: {self._describer.unchecked}", "Mend that first.")
        self._judge = Judge(merge)
        self._without_a_reply = 0

    def settle(self, merge: OpenMerge, file: OpenFile, conflict: Unanswered) -> None:
        request = msgspec.to_builtins(self._describer.describe(file, conflict))
        refusal = Refusal(why=f"it was not asked, after it gave no reply to {_MOST_WITHOUT_A_REPLY} conflicts in a row")
        tries, has_replied = 0, False
        while tries < self._program.tries and self._without_a_reply < _MOST_WITHOUT_A_REPLY:
            tries += 1
            told = {"try": tries, "tries": self._program.tries, "refused": refusal if tries > 1 else None}
            reply = self._ask(merge.fork, request | msgspec.to_builtins(told))
            if isinstance(reply, Refusal):
                refusal = reply
                continue
            has_replied = True
            if reply.declines:
                refusal = Refusal(why=f"it gave no answer: {excerpt(reply.reason)}")
                break
            credit = Credit("program", self._program.name, reply.reason.strip())
            verdict = self._judge.judge(merge, file, conflict, reply, credit)
            if isinstance(verdict, Refusal):
                refusal = msgspec.structs.replace(verdict, reply=reply)
                continue
            answers.write(merge, *verdict)
            self._report.add(*verdict)
            self._without_a_reply = 0
            return
        self._without_a_reply = 0 if has_replied else self._without_a_reply + 1
        self._report.unanswered.append(NotAnswered(id=conflict.id, path=file.path, tries=tries, why=refusal.why))

    def _ask(self, fork: Fork, request: object) -> Reply | Refusal:
        guard, seconds = Guard(fork.git), self._program.seconds
        with tempfile.TemporaryDirectory(prefix="syncbot-") as folder:
            streams, log = Streams(Path(folder, "request"), Path(folder, "reply"), _LONGEST_REPLY), Path(folder, "log")
            streams.input.write_text(json.dumps(request) + "\n")
            try:
                status = run_script(self._program.command, fork.root, log, seconds, streams)
            finally:
                changed = guard.put_back()
            if streams.is_overrun(log):
                return Refusal(why=f"it printed more than {_LONGEST_REPLY // 2**20} MiB")
            output, errors = decode(streams.output.read_bytes()), decode(log.read_bytes()).strip()
        last_words = f": {excerpt(errors.splitlines()[-1])}" if errors else ""
        if status in _NOT_RUN and not self._report.answered:
            raise SyncbotError(f"the program cannot be run{last_words}", "Give --with a command that bash can run.")
        if changed:
            return Refusal(
                why=f"it changed {first_few(changed, _NAMED)}, and must only print its answer. "
                f"That was put back, and the edits are in {EDITS_REF}"
            )
        if status != 0:
            return Refusal(
                why=f"it took over {seconds} s" if status is None else f"it exited with {status}{last_words}"
            )
        try:
            return msgspec.convert(json.loads(without_byte_order_mark(output)), Reply)
        except (ValueError, RecursionError) as error:
            return Refusal(
                why=f"what it printed is not one JSON object in the form of an answer: {excerpt(str(error))}"
            )

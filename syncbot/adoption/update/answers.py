"""Collects an update's conflicts, and answers them from `--take`."""

from collections.abc import Sequence
from typing import cast, get_args

from syncbot.adoption.update.report import UpdateAnswer, UpdateConflict
from syncbot.errors import SyncbotError
from syncbot.text.wording import suggestion

_EVERY_OTHER = ""


class TakenSides:
    """Each of `takes` is `ID=SIDE`, or `SIDE` for every other conflict that offers it."""

    def __init__(self, takes: Sequence[str]) -> None:
        self.conflicts: list[UpdateConflict] = []
        self._given: dict[str, UpdateAnswer] = {}
        for take in takes:
            name, _, side = take.rpartition("=")
            if side not in get_args(UpdateAnswer):
                raise SyncbotError(f"--take {take} names no side", "Write ours, theirs or both, alone or after `ID=`.")
            if self._given.setdefault(name, cast(UpdateAnswer, side)) != side:
                raise SyncbotError(f"--take gives {name or 'the conflicts'} two answers", "Keep one of them.")

    def ask(self, conflict: UpdateConflict) -> UpdateAnswer:
        """An open conflict is left as the fork has it, so that the rest can be shown."""
        answer = self._given.get(conflict.id, self._given.get(_EVERY_OTHER))
        if conflict.id in self._given and answer not in conflict.choices:
            raise SyncbotError(f"`{answer}` is no answer to {conflict.id}", f"Take {' or '.join(conflict.choices)}.")
        conflict.answer = answer if answer in conflict.choices else None
        self.conflicts.append(conflict)
        return conflict.answer or "ours"

    def require_all_used(self) -> None:
        known = [each.id for each in self.conflicts]
        for name in sorted(self._given.keys() - {_EVERY_OTHER, *known}):
            raise SyncbotError(
                f"there is no conflict `{name}`{suggestion(name, known)}",
                "`syncbot rules update --dry-run` lists them.",
            )

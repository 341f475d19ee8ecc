"""The safe changes of an upgrade, as a function of the fork's files."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from syncbot.fork.config import Config
from syncbot.fork.repository import CONFIG
from syncbot.fork.state import ForkState
from syncbot.formats import documents, editing
from syncbot.ledgers.gaps import Gaps
from syncbot.ledgers.patches import Patches
from syncbot.upgrade.fetching import is_same_release
from syncbot.upgrade.line_edits import LineEdit, with_edits
from syncbot.upgrade.report import PinPlace

_SHAPES: dict[str, type] = {CONFIG: Config, Patches.FILE: Patches, Gaps.FILE: Gaps}


@dataclass
class SafeChanges:
    edits: list[LineEdit] = field(default_factory=list)
    folders: dict[str, str] = field(default_factory=dict)
    values: dict[str, dict[documents.Location, str]] = field(default_factory=dict)
    """New values in the config and the ledgers."""
    new_files: dict[str, bytes] = field(default_factory=dict)

    @property
    def edited(self) -> set[str]:
        return {*self.values, *(each.path for each in self.edits)}

    def placed(self, path: str) -> str:
        """Where a file is afterwards."""
        moved = (new + path.removeprefix(old) for old, new in self.folders.items() if path.startswith(f"{old}/"))
        return next(moved, path)

    def applied(self, path: str, data: bytes) -> bytes:
        if path not in self.values:
            return with_edits(data, [each for each in self.edits if each.path == path])

        def change(content: Any) -> None:
            for (*steps, last), value in self.values[path].items():
                holder = content
                for step in steps:
                    holder = holder[step]
                holder[last] = value

        return editing.edited(data, path, _SHAPES[path], change)

    def follow_in_records(self, state: ForkState, new: str, applying: Collection[str]) -> list[PinPlace]:
        """The config and the ledgers follow the release and the folders. A patch's `pin` moves only if it applies."""
        places = []
        for path in (each for each in _SHAPES if (state.fork.root / each).is_file()):
            document = documents.read(state.fork.root / path, path)
            for location, value in _texts(document.data, ()):
                is_of_a_patch = path == Patches.FILE and location[-1] == "pin"
                is_release = is_of_a_patch or (path, location) == (CONFIG, ("engine", "release"))
                wanted = (
                    new if is_release and value and not is_same_release(value, new) else self._placed_pattern(value)
                )
                if wanted != value:
                    moves = not is_of_a_patch or document.data["patches"][location[1]].get("path") in applying
                    reason = "" if moves else "the patch does not fit the new release"
                    text = f"{location[-1]}: {value}" if is_release else value
                    places.append(
                        PinPlace(path=path, line=document.line(*location), text=text, moved=moves, reason=reason)
                    )
                    if moves:
                        self.values.setdefault(path, {})[location] = wanted
        return places

    def _placed_pattern(self, value: str) -> str:
        return f"/{self.placed(value[1:])}" if value.startswith("/") else self.placed(value)


def _texts(data: Any, location: documents.Location) -> Iterator[tuple[documents.Location, str]]:
    if isinstance(data, str):
        yield location, data
    for step, inner in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        yield from _texts(inner, (*location, step))

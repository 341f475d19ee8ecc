"""`kind: path`"""

import re
from collections.abc import Iterable, Mapping, Sequence

from msgspec import field

from syncbot.errors import InvalidValueError
from syncbot.rewrite.draft import Changes, Draft
from syncbot.rewrite.search import compiled
from syncbot.rules.fields import NonEmptyText
from syncbot.rules.rule import Example, Pass, Rule, Stage, Translating, in_turn
from syncbot.rules.written import Written, WrittenPath


class PathRule(Rule, tag="path", kw_only=True):
    """Moves a file or folder, and rewrites mentions of it. Name rules then apply to the result."""

    source: NonEmptyText = field(name="from")
    """Upstream's file or folder, from the top folder."""
    to: NonEmptyText
    """Where it goes."""

    stage = Stage.PATH_MENTIONS
    changes_only_wording = True

    def __post_init__(self) -> None:
        _check_path(self.source, "from")
        _check_path(self.to, "to")

    def writes(self) -> Iterable[Written]:
        return [WrittenPath(self.to)]

    def moves(self) -> Mapping[str, str]:
        return {self.source.rstrip("/"): self.to.rstrip("/")}

    @classmethod
    def prepare(cls, rules: Sequence[Rule]) -> Pass:
        """In the order in which files are moved: the longest path first, and of two for one path the later rule."""
        ordered = sorted(cls.among(rules), key=lambda rule: len(rule.source.rstrip("/")))
        return in_turn(rule.rewrite for rule in reversed(ordered))

    def rewrite(self, draft: Draft) -> None:
        """A top-level name without a dot counts only before a slash, since alone it may be an ordinary word."""
        old, new = self.source.rstrip("/"), self.to.rstrip("/")
        if old not in draft.text:
            return
        ending = r"(?![\w-]|\.\w)" if re.search("[./]", old) else "(?=/)"
        moved = [match.span() for match in re.finditer(re.escape(new), draft.text)] if old in new else []
        changes = Changes()
        for match in compiled(rf"(?<![\w.-]){re.escape(old)}{ending}").finditer(draft.text):
            if draft.is_free(*match.span()) and not any(start <= match.start() < end for start, end in moved):
                changes.replace(match.span(), new, self.id)
        draft.apply(changes)

    def is_plain_renaming(self) -> bool:
        return True

    def run_example(self, example: Example, translator: Translating) -> tuple[str, bool]:
        placement = translator.place(example.before)
        return placement.outcome, self.acts_on_path(example.before, placement.path)


def _check_path(path: str, key: str) -> None:
    if any(part in ("", ".", "..") for part in path.rstrip("/").split("/")):
        raise InvalidValueError(
            f"`{key}` is not a path from the top folder: {path}", "Leave out any leading `/`, `.` and `..`."
        )


KIND = PathRule

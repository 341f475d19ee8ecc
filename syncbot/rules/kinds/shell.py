"""`kind: shell`"""

import re
from collections.abc import Iterable

from msgspec import field

from syncbot.errors import InvalidValueError
from syncbot.rewrite.draft import Changes, Draft, Mark
from syncbot.rewrite.search import compiled
from syncbot.rules.rule import Rule, Stage
from syncbot.rules.written import Written, WrittenText


class ShellRule(Rule, tag="shell", kw_only=True):
    """Replaces the words of a command: in scripts, inside quotes, in Python strings and in argument lists."""

    source: list[str] = field(name="from")
    to: list[str]
    """The new words, unquoted; they are quoted to suit the place."""
    review: bool = False

    stage = Stage.COMMANDS

    def __post_init__(self) -> None:
        if not self.source or not self.to:
            raise InvalidValueError("a command has no words", "List them under `from` and `to`.")

    def writes(self) -> Iterable[Written]:
        return [WrittenText(" ".join(self.to))]

    def rewrite(self, draft: Draft) -> None:
        if self.source[0] not in draft.text:
            return
        # Every command loads the rules, and few translate.
        from syncbot.rewrite.arguments.model import UnwritableError
        from syncbot.rewrite.arguments.scan import scan

        trigger = compiled(r"""[\s"',\\]+""".join(map(re.escape, self.source)))
        changes, command = Changes(), " ".join(self.to)
        for arguments in scan(draft, trigger):
            texts = [word.text for word in arguments.words]
            for first in range(len(texts)):
                last = first + len(self.source) - 1
                if texts[first : last + 1] != self.source or texts[first : first + len(self.to)] == self.to:
                    continue
                span = arguments.words[first].start, arguments.words[last].end
                if not draft.is_free(*span):
                    continue
                try:
                    changes.splices += arguments.replace(first, last, [[[word] for word in self.to]])
                    changes.marks.append(Mark(*span, self.id, "review" if self.review else "changed", command))
                except UnwritableError as error:
                    changes.hold(span, self.id, detail=str(error))
        draft.apply(changes)


KIND = ShellRule

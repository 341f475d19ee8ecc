"""`kind: shell`"""

import re
from collections.abc import Iterable

from msgspec import field

from syncbot.errors import InvalidValueError
from syncbot.rewrite.draft import Changes, Draft, Mark
from syncbot.rewrite.record import Action
from syncbot.rewrite.search import compiled, find_pattern
from syncbot.rules.fields import check_pattern
from syncbot.rules.rule import Rule, Stage
from syncbot.rules.written import Written, WrittenText
from syncbot.text.spans import Span

_GAP = r"""[\s"',\\]+"""
# After a program's name and its switches: a variable, a field, or the end of a list.
_GOES_ON_ELSEWHERE = r"""(?:[\s"',]+-\w+)*(?: +\\?["']?[${%]|["'](?:,?\s*[])]|,\s*[\w*]))"""


class ShellRule(Rule, tag="shell", kw_only=True):
    """Replaces the words of a command: in scripts, inside quotes, in Python strings and in argument lists."""

    source: list[str] = field(name="from")
    """The words that upstream writes."""
    to: list[str]
    """The new words, unquoted; they are quoted to suit the place."""
    similar: str | None = None
    """A regular expression for other commands with the same purpose. They stay as they are and ask for review."""
    review: bool = False
    """Make the change, and ask for review of each place."""

    stage = Stage.COMMANDS

    def __post_init__(self) -> None:
        check_pattern(self.similar, "similar")
        if not self.source or not self.to:
            raise InvalidValueError("a command has no words", "List them under `from` and `to`.")

    def writes(self) -> Iterable[Written]:
        return [WrittenText(" ".join(self.to))]

    def rewrite(self, draft: Draft) -> None:
        if self.source[0] in draft.text:
            self._replace(draft)
        changes = Changes()
        for match in find_pattern(self.similar, draft) if self.similar else ():
            if draft.is_free(*match.span()):
                changes.hold(match.span(), self.id, detail="the rule does not know this form of the command")
        draft.apply(changes)

    def _replace(self, draft: Draft) -> None:
        # Every command loads the rules, and few translate.
        from syncbot.rewrite.arguments.model import UnwritableError
        from syncbot.rewrite.arguments.scan import scan

        trigger = compiled(_GAP.join(map(re.escape, self.source)))
        changes, command = Changes(), " ".join(self.to)
        understood: list[Span] = []
        for arguments in scan(draft, trigger):
            texts = [word.text for word in arguments.words]
            for first in range(len(texts)):
                last = first + len(self.source) - 1
                if texts[first : last + 1] != self.source:
                    continue
                span = arguments.words[first].start, arguments.words[last].end
                understood.append(span)
                if not draft.is_free(*span) or texts[first : first + len(self.to)] == self.to:
                    continue
                try:
                    if not arguments.is_command and draft.language == "python" and draft.text[span[0]] in "\"'":
                        raise UnwritableError("its items may have to stay as many as they are")
                    options = [[[word] for word in self.to]]
                    splices, doubt = arguments.replace(first, last, options), arguments.doubt(options)
                    changes.splices += arguments.completed(splices)
                    action: Action = "review" if self.review or doubt else "changed"
                    changes.marks.append(Mark(*span, self.id, action, command, doubt))
                except UnwritableError as error:
                    changes.hold(span, self.id, detail=str(error))
        patterns = [rf"(?<![\w-]){trigger.pattern}(?![\w:./-])"] if trigger.search(draft.text) else []
        if self.source[1:] and compiled(re.escape(self.source[0]) + _GOES_ON_ELSEWHERE).search(draft.text):
            rest = _GAP.join(map(re.escape, self.source[1:]))
            patterns.append(rf"""(?:(?<=["'=(])|(?<=  )){rest}(?=["')\r\n])""")
        for match in (match for pattern in patterns for match in compiled(pattern).finditer(draft.text)):
            if draft.is_free(*match.span()) and not any(start <= match.start() < end for start, end in understood):
                changes.hold(match.span(), self.id, detail="its words are not written as one command")
        draft.apply(changes)


KIND = ShellRule

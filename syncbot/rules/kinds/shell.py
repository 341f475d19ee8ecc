"""Shell rules: replaces the words of a command."""

import re
from collections.abc import Sequence

from syncbot.rewrite.arguments.model import UnwritableError
from syncbot.rewrite.arguments.scan import scan
from syncbot.rewrite.draft import Changes, Draft, Mark
from syncbot.rewrite.search import compiled
from syncbot.rules.model import ShellRule


def rewrite_commands(draft: Draft, rules: Sequence[ShellRule]) -> None:
    for rule in rules:
        if rule.source[0] in draft.text:
            _rewrite(draft, rule)


def _rewrite(draft: Draft, rule: ShellRule) -> None:
    trigger = compiled(r"""[\s"',\\]+""".join(map(re.escape, rule.source)))
    changes = Changes()
    for arguments in scan(draft, trigger):
        texts = [word.text for word in arguments.words]
        for first in range(len(texts)):
            last = first + len(rule.source) - 1
            if texts[first : last + 1] != rule.source or texts[first : first + len(rule.to)] == rule.to:
                continue
            span = arguments.words[first].start, arguments.words[last].end
            if not draft.is_free(*span):
                continue
            try:
                changes.splices += arguments.replace(first, last, [[[word] for word in rule.to]])
                changes.marks.append(Mark(*span, rule.id, "review" if rule.review else "changed", " ".join(rule.to)))
            except UnwritableError as error:
                changes.hold(span, rule.id, detail=str(error))
    draft.apply(changes)

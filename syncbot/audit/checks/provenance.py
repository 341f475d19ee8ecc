"""Credit and addresses that a word swap falsified or removed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from syncbot.audit.context import Context
from syncbot.audit.finding import Finding
from syncbot.audit.wording import excerpt
from syncbot.rules.model import NameRule, ProtectRule, Rule, TextRule
from syncbot.translate.record import Firing

REPORTS = {
    "translated-provenance": "Credit or an address was word-swapped, so that it names something else or nothing.",
    "lost-attribution": "A comment that credits another project is gone, and the code that it stood over is not.",
}


class _Swap(NamedTuple):
    """What word substitution would make of text that a rule keeps or replaces."""

    path: str
    firing: Firing
    rule: Rule

    @property
    def right(self) -> str:
        return self.firing.after or self.firing.before


def check(context: Context) -> Iterator[Finding]:
    swaps = _swaps(context)
    files = [file for file in context.files() if file.language != "patch" and not context.mirror.holds(file)]
    for file in files:
        mirror = context.mirror.get(file.path)
        seen: set[int] = set()
        for wrong in sorted((each for each in swaps if each in file.text), key=len, reverse=True):
            # An address is wrong anywhere. A phrase may be the fork's own, except where upstream's stood.
            here = [swap for swap in swaps[wrong] if swap.path == file.path]
            is_right_somewhere = mirror is not None and context.lineage.is_carried(file.path) and wrong in mirror.text
            if is_right_somewhere or not (here or ("/" in wrong and wrong not in context.shared(_mirrors_text))):
                continue
            for match in re.finditer(rf"(?<!\w){re.escape(wrong)}(?!\w)", file.text, re.ASCII):
                if (line := file.line_at(match.start())) not in seen:
                    seen.add(line)
                    yield _translated(file.path, line, wrong, (here or swaps[wrong])[0])
        if mirror and context.lineage.is_carried(file.path):
            yield from _lost_attributions(context, file.path)


def _mirrors_text(context: Context) -> str:
    return "\n".join(file.text for file in context.carried())


def _swaps(context: Context) -> dict[str, list[_Swap]]:
    lineage = context.lineage
    swapped: dict[str, set[str]] = {}
    found: dict[str, list[_Swap]] = {}
    for path, translation in lineage.translations.items():
        for firing in translation.firings:
            rule = lineage.rules.get(firing.rule)
            if isinstance(rule, ProtectRule | TextRule) and "\n" not in firing.before:
                if firing.before not in swapped:
                    swapped[firing.before] = _swapped(context, path, firing.before)
                for wrong in swapped[firing.before] - {firing.before, lineage.renamed(path, firing.after)}:
                    found.setdefault(wrong, []).append(_Swap(path, firing, rule))
    return found


def _swapped(context: Context, path: str, text: str) -> set[str]:
    """As if nothing were protected: with and without the replacements, and with names swapped inside words or not."""
    rules = context.lineage.rules
    replaced = text
    for rule in rules.of(TextRule):
        replaced = re.sub(rule.pattern, rule.to, replaced)
    variants = {context.lineage.renamed(path, each) for each in (text, replaced)}
    for name in rules.of(NameRule):
        variants |= {each.replace(name.source, name.to) for each in variants if name.match != "word"}
    return variants


def _translated(path: str, line: int, wrong: str, swap: _Swap) -> Finding:
    is_certain = swap.firing.action != "review"
    verdict = f"it should be `{swap.right}`" if is_certain else f"upstream has `{swap.firing.before}`"
    message = f"`{wrong}` is a word swap; {verdict}. {swap.rule.reason}"
    return Finding("translated-provenance", "warning", path, line, message, wrong, swap.right if is_certain else None)


def _lost_attributions(context: Context, path: str) -> Iterator[Finding]:
    ours, theirs = context.fork[path], context.mirror[path]
    translation = context.lineage.translations.get(path)
    our_lines = {line.strip(): number for number, line in enumerate(ours.lines, 1)}
    for firing in translation.firings if translation else ():
        if firing.action != "kept" or firing.before in ours.text or translation is None:
            continue
        number = translation.line_of(firing.line)
        comment, *below = (line.strip() for line in theirs.lines[number - 1 :])
        code = next((line for line in below if line and not line.startswith("#")), None)
        was_swapped = any(each in ours.text for each in _swapped(context, path, firing.before))
        if comment.startswith("#") and ours.language != "markdown" and code in our_lines and not was_swapped:
            message = f"upstream's credit `{excerpt(comment)}` is gone"
            origin = context.lineage.origin(path, [number])
            yield Finding(
                "lost-attribution", "warning", path, our_lines[code], message, excerpt(comment), None, comment, origin
            )

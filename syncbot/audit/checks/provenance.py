"""Credit and addresses that a word swap falsified or removed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.formats.finding import Finding
from syncbot.rewrite.record import Firing
from syncbot.rules.kinds.name import NameRule
from syncbot.rules.kinds.name.kept import CITATION, LEGAL
from syncbot.rules.kinds.protect import ProtectRule
from syncbot.rules.kinds.text import TextRule
from syncbot.rules.rule import Rule
from syncbot.text.patterns import replace_all
from syncbot.text.source import SourceFile
from syncbot.text.wording import excerpt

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
    for file in context.files():
        yield from _swapped_notices(context, file)
        if file.language != "patch" and not context.mirror.holds(file):
            found = [
                each
                for wrong in swaps
                if wrong in file.text
                for each in _translated(context, file, wrong, swaps[wrong])
            ]
            longest_last = sorted(found, key=lambda finding: len(finding.subject))
            yield from {finding.line: finding for finding in longest_last}.values()
            yield from _lost_attributions(context, file)


def _translated(context: Context, file: SourceFile, wrong: str, swaps: list[_Swap]) -> Iterator[Finding]:
    """An address is wrong anywhere. A phrase may be the fork's own, except in a file where upstream's stood."""
    mirror = context.mirror.get(file.path, SourceFile(file.path, b""))
    here = [swap for swap in swaps if swap.path == file.path]
    if wrong in mirror.text or not (here or ("/" in wrong and wrong not in context.shared(_mirrors_text))):
        return
    swap = (here or swaps)[0]
    for match in re.finditer(rf"(?<!\w){re.escape(wrong)}(?!\w)", file.text, re.ASCII):
        line = file.line_at(match.start())
        is_as_upstream = file.lines[line - 1].replace(wrong, swap.right) in mirror.lines
        is_certain = swap.firing.action == "changed" or (is_as_upstream and swap.firing.action == "kept")
        verdict = f"it should be `{swap.right}`" if is_certain else f"upstream has `{swap.firing.before}`"
        message = f"`{wrong}` looks like a word swap; {verdict}. {swap.rule.reason}"
        replacement = swap.right if is_certain else None
        yield Finding(
            check="translated-provenance",
            severity="warning",
            path=file.path,
            line=line,
            message=message,
            subject=wrong,
            replacement=replacement,
        )


def _mirrors_text(context: Context) -> str:
    return "\n".join(file.text for file in context.carried())


def _swaps(context: Context) -> dict[str, list[_Swap]]:
    lineage = context.lineage
    swapped: dict[str, set[str]] = {}
    found: dict[str, list[_Swap]] = {}
    for path, translation in lineage.translations.items():
        for firing in translation.firings:
            rule = lineage.rules.get(firing.rule)
            is_phrase = "\n" not in firing.before and not lineage.names.pattern.fullmatch(firing.before)
            if isinstance(rule, ProtectRule | TextRule) and is_phrase:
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
        replaced = replace_all(rule.pattern, rule.to, replaced)
    variants = {context.lineage.renamed(path, each) for each in (text, replaced)}
    for name in rules.of(NameRule):
        variants |= {each.replace(name.source, name.to) for each in variants if name.match != "word"}
    return variants


def _is_by_a_name_rule(context: Context, firing: Firing) -> bool:
    return isinstance(context.lineage.rules.get(firing.rule), NameRule)


def _swapped_notices(context: Context, file: SourceFile) -> Iterator[Finding]:
    """A merge follows the fork there, so this note is all that tells of it."""
    translation = context.lineage.translations.get(file.path)
    for firing in translation.firings if translation else ():
        if firing.detail in (LEGAL, CITATION) and firing.before not in file.text:
            wrong = context.lineage.renamed("notice.txt", firing.before)
            if wrong in file.text:
                yield Finding(
                    check="translated-provenance",
                    severity="note",
                    path=file.path,
                    line=file.line_at(file.text.index(wrong)),
                    message=f"`{wrong}` looks like a word swap; upstream has `{firing.before}`",
                    subject=wrong,
                )


def _lost_attributions(context: Context, file: SourceFile) -> Iterator[Finding]:
    path, translation = file.path, context.lineage.translations.get(file.path)
    if translation is None or not context.lineage.is_carried(path) or file.language == "markdown":
        return
    for firing in translation.firings:
        if firing.action != "kept" or firing.before in file.text or _is_by_a_name_rule(context, firing):
            continue
        number = translation.line_of(firing.line)
        comment, *below = (line.strip() for line in context.mirror[path].lines[number - 1 :])
        code = next((line for line in below if line and not line.startswith("#")), None)
        place = next((at for at, line in enumerate(file.lines, 1) if line.strip() == code), None)
        was_swapped = any(each in file.text for each in _swapped(context, path, firing.before))
        if comment.startswith("#") and place and not was_swapped:
            credit, origin = excerpt(comment), context.lineage.origin(path, [number])
            message = f"upstream's credit `{credit}` is gone"
            yield Finding(
                check="lost-attribution",
                severity="warning",
                path=path,
                line=place,
                message=message,
                subject=credit,
                upstream_text=comment,
                origin=origin,
            )


CHECK = Check(check, REPORTS)

"""What a word swap leaves when it ignores case and grammar."""

import re
from collections.abc import Iterator

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.formats.finding import Finding
from syncbot.rules.kinds.name import NameRule, spellings
from syncbot.rules.kinds.name.kept import Keeper
from syncbot.system.cache import digest
from syncbot.text.source import SourceFile, words

REPORTS = {"casing-artifact": "The fork's name has a spelling, or an article, that no rule gives it."}

_WORD_START = re.compile(r"\w+$", re.ASCII)


def check(context: Context) -> Iterator[Finding]:
    rules = context.lineage.rules.of(NameRule)
    known = {new for rule in rules for new in (*spellings(rule).values(), *rule.prose.values())}
    files = [file for file in context.files() if file.language != "patch" and not context.mirror.holds(file)]
    for rule in rules:
        if rule.match != "word" and rule.source.islower() and rule.to.isalnum():
            for file in files:
                if rule.covers(context.lineage.upstream_path(file.path), file.path):
                    yield from _spellings(context, file, rule, known)
                    yield from _articles(file, rule)


def _spellings(context: Context, file: SourceFile, rule: NameRule, known: set[str]) -> Iterator[Finding]:
    """The prose spelling inside an identifier counts only where the mirror spells that identifier otherwise."""
    spelt_as = set(re.findall(rule.to, file.text, re.IGNORECASE))
    keeper = Keeper.of_file(file)
    for spelt in sorted(spelt_as - known | spelt_as & set(rule.prose.values())):
        is_odd = spelt not in known
        for match in re.finditer(rf"{spelt}(?![a-z])\w*", file.text, re.ASCII):
            start = _WORD_START.search(file.text, max(match.start() - 80, 0), match.start())
            word = (start[0] if start else "") + match[0]
            right = _mirrors_spellings(context, file, word) if is_odd or word != spelt else []
            if word not in right and (is_odd or right) and not keeper.kept(match.span(), ["addresses"]):
                replacement = right[0] if len(right) == 1 else None
                message = f"`{word}` misspells the name" + (f"; the rules make `{replacement}`" if replacement else "")
                line = file.line_at(match.start())
                yield Finding(
                    check="casing-artifact",
                    severity="warning",
                    path=file.path,
                    line=line,
                    message=message,
                    subject=word,
                    replacement=replacement,
                )


def _mirrors_spellings(context: Context, file: SourceFile, word: str) -> list[str]:
    """Those in the same file if there are any, or else in all."""
    nearby = context.mirror[file.path].words if file.path in context.mirror else frozenset()
    return sorted(each for each in nearby if each.lower() == word.lower()) or context.shared(_spelt).get(
        word.lower(), []
    )


def _spelt(context: Context) -> dict[str, list[str]]:
    """The mirror's words that hold a new name, by their lower case."""
    key = digest("spelt", context.lineage.rules.digest, *(file.digest for file in context.carried()))
    return context.readings.get(key, lambda: _find_spelt(context), dict[str, list[str]])


def _find_spelt(context: Context) -> dict[str, list[str]]:
    names = [rule.to.lower() for rule in context.lineage.rules.of(NameRule)]
    lines = {line for file in context.carried() for line in file.lines}
    named = (line for line in lines if any(name in line.lower() for name in names))
    found: dict[str, list[str]] = {}
    for word in sorted(set(words("\n".join(named)))):
        found.setdefault(word.lower(), []).append(word)
    return found


def _articles(file: SourceFile, rule: NameRule) -> Iterator[Finding]:
    if rule.article is None:
        return
    wrong = "an" if rule.article == "a" else "a"
    for match in re.finditer(rf"\b(?:{wrong}|{wrong.capitalize()}) (?i:{rule.to})\b", file.text):
        if file.language != "python" or wrong == "an":  # In code, `a` may be a variable.
            right = match[0][0] + rule.article[1:] + match[0][len(wrong) :]
            message = f"`{match[0]}` kept the article of upstream's name; write `{right}`"
            yield Finding(
                check="casing-artifact",
                severity="warning",
                path=file.path,
                line=file.line_at(match.start()),
                message=message,
                subject=match[0],
                replacement=right,
            )


CHECK = Check(check, REPORTS)

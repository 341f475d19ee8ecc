"""What a word swap leaves when it ignores case and grammar."""

import re
from collections.abc import Iterator

from syncbot.audit.context import Context
from syncbot.audit.finding import Finding
from syncbot.audit.source import SourceFile
from syncbot.rules.model import NameRule
from syncbot.translate.names import spellings
from syncbot.translate.paths import covers

REPORTS = {"casing-artifact": "The fork's name has a spelling, or an article, that no rule gives it."}


def check(context: Context) -> Iterator[Finding]:
    rules = context.lineage.rules.of(NameRule)
    known = {new for rule in rules for new in (*spellings(rule).values(), *rule.prose.values())}
    files = [file for file in context.files() if file.language != "patch" and not context.mirror.holds(file)]
    for rule in rules:
        if rule.match != "word" and rule.source.islower() and rule.to.isalnum():
            for file in files:
                if covers(rule, context.lineage.upstream_path(file.path), file.path):
                    yield from _spellings(context, file, rule, known)
                    yield from _articles(file, rule)


def _spellings(context: Context, file: SourceFile, rule: NameRule, known: set[str]) -> Iterator[Finding]:
    """The prose spelling inside an identifier counts only where the mirror spells that identifier otherwise."""
    wrong = {}
    for word in file.words:
        at = word.lower().find(rule.to.lower())
        if at < 0 or word.startswith("-"):
            continue
        spelt = word[at : at + len(rule.to)]
        is_odd = spelt not in known and not word[at - 1 : at].isalpha() and not word[at + len(spelt) :][:1].islower()
        if is_odd or (spelt != word and spelt in rule.prose.values()):
            right = _mirrors_spellings(context, file, word)
            if word not in right and (is_odd or right):
                wrong[word] = right
    for word, right in sorted(wrong.items()):
        replacement = right[0] if len(right) == 1 else None
        hint = f"; upstream's text translates to `{replacement}`" if replacement else ""
        for match in re.finditer(rf"\b{word}\b", file.text, re.ASCII):
            message = f"`{word}` is a misspelling of the name{hint}"
            yield Finding(
                "casing-artifact", "warning", file.path, file.line_at(match.start()), message, word, replacement
            )


def _mirrors_spellings(context: Context, file: SourceFile, word: str) -> list[str]:
    """Those in the same file if there are any, or else in all."""
    for files in ([context.mirror[file.path]] if file.path in context.mirror else [], context.carried()):
        candidates = (each for each in files if word.lower() in each.text.lower())
        if found := {each for candidate in candidates for each in candidate.words if each.lower() == word.lower()}:
            return sorted(found)
    return []


def _articles(file: SourceFile, rule: NameRule) -> Iterator[Finding]:
    if rule.article is None:
        return
    wrong = "an" if rule.article == "a" else "a"
    for match in re.finditer(rf"\b(?:{wrong}|{wrong.capitalize()}) (?i:{rule.to})\b", file.text):
        if file.language != "python" or wrong == "an":  # In code, `a` may be a variable.
            right = match[0][0] + rule.article[1:] + match[0][len(wrong) :]
            message = f"`{match[0]}` kept the article of upstream's name; write `{right}`"
            yield Finding(
                "casing-artifact", "warning", file.path, file.line_at(match.start()), message, match[0], right
            )

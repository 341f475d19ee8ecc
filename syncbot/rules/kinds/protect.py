"""The rules that need no syntax: protected text, replacements, environment variables and mentions of moved paths."""

import re
from collections.abc import Sequence

from syncbot.rewrite.draft import Changes, Draft
from syncbot.rewrite.search import compiled, find_pattern
from syncbot.rules.model import EnvRule, PathRule, ProtectRule, TextRule, listed


def protect(draft: Draft, rules: Sequence[ProtectRule]) -> None:
    changes = Changes()
    for rule in rules:
        for match in find_pattern(rule.pattern, draft):
            if match[0] and draft.is_free(*match.span()):
                changes.hold(match.span(), rule.id, rule.review)
    draft.apply(changes)


def replace_text(draft: Draft, rules: Sequence[TextRule]) -> None:
    for rule in rules:
        changes = Changes()
        for match in find_pattern(rule.pattern, draft):
            if draft.is_free(*match.span()):
                changes.replace(match.span(), match.expand(rule.to), rule.id, rule.review)
        draft.apply(changes)


def rename_variables(draft: Draft, rules: Sequence[EnvRule]) -> None:
    for rule in reversed(rules):  # a later rule gets the first pick
        names = "|".join(re.escape(name).replace(r"\*", "([A-Za-z0-9_]+)") for name in listed(rule.source))
        changes = Changes()
        for match in find_pattern(rf"(?:{names})(?!\w)", draft):
            if re.match(r"\w", draft.text[match.start() - 1 : match.start()]) or not draft.is_free(*match.span()):
                continue
            if rule.to is None:
                changes.hold(match.span(), rule.id)
            else:
                new = rule.to.replace("*", match[match.lastindex]) if match.lastindex else rule.to
                changes.replace(match.span(), new, rule.id, rule.review)
        draft.apply(changes)


def rewrite_path_mentions(draft: Draft, rules: Sequence[PathRule]) -> None:
    """A top-level name without a dot counts only before a slash, since alone it may be an ordinary word."""
    for rule in sorted(rules, key=lambda rule: -len(rule.source)):
        old, new = rule.source.rstrip("/"), rule.to.rstrip("/")
        if old not in draft.text:
            continue
        ending = r"(?![\w-]|\.\w)" if re.search("[./]", old) else "(?=/)"
        moved = [match.span() for match in re.finditer(re.escape(new), draft.text)] if old in new else []
        changes = Changes()
        for match in compiled(rf"(?<![\w.-]){re.escape(old)}{ending}").finditer(draft.text):
            if draft.is_free(*match.span()) and not any(start <= match.start() < end for start, end in moved):
                changes.replace(match.span(), new, rule.id)
        draft.apply(changes)

"""The rules that need no syntax: protected text, replacements, environment variables and mentions of moved paths."""

import re
from collections.abc import Sequence
from functools import cache

from syncbot.rules.model import EnvRule, PathRule, ProtectRule, TextRule, listed
from syncbot.translate.draft import Changes, Draft

compiled = cache(lambda pattern: re.compile(pattern, re.MULTILINE))


def protect(draft: Draft, rules: Sequence[ProtectRule]) -> None:
    changes = Changes()
    for rule in rules:
        for match in compiled(rule.pattern).finditer(draft.text):
            if match[0] and draft.is_free(*match.span()):
                changes.hold(match.span(), rule.id, rule.review)
    draft.apply(changes)


def replace_text(draft: Draft, rules: Sequence[TextRule]) -> None:
    for rule in rules:
        changes = Changes()
        for match in compiled(rule.pattern).finditer(draft.text):
            if draft.is_free(*match.span()):
                changes.replace(match.span(), match.expand(rule.to), rule.id, rule.review)
        draft.apply(changes)


def rename_variables(draft: Draft, rules: Sequence[EnvRule]) -> None:
    for rule in reversed(rules):  # a later rule gets the first pick
        changes = Changes()
        for name in listed(rule.source):
            if name.partition("*")[0] not in draft.text:
                continue
            pattern = compiled(rf"(?<!\w){re.escape(name).replace(re.escape('*'), '([A-Za-z0-9_]+)')}(?!\w)")
            for match in pattern.finditer(draft.text):
                if not draft.is_free(*match.span()):
                    continue
                if rule.to is None:
                    changes.hold(match.span(), rule.id)
                else:
                    new = rule.to.replace("*", match[1]) if match.lastindex else rule.to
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

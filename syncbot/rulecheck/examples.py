"""Runs the before and after examples that each rule carries."""

from collections.abc import Iterator

import msgspec

from syncbot.rules.model import SCOPE_ONLY_KINDS, Example, OwnRule, PathRule, Rule, WatchRule
from syncbot.rules.ruleset import RuleSet
from syncbot.rules.sections import find_section
from syncbot.system.encoding import decode, encode
from syncbot.translate.paths import covers
from syncbot.translate.translator import Translator


class Problem(msgspec.Struct, frozen=True):
    """Something wrong with a rule."""

    rule: str
    file: str
    line: int
    message: str


def check_examples(rules: RuleSet) -> list[Problem]:
    """Each example must come out as it says, stay so when translated again, and one of them must use its rule."""
    translator = Translator(rules)
    return [
        Problem(rule.id, *rules.origins[rule.id], message)
        for rule in rules.rules
        for message in _check(translator, rule)
    ]


def _check(translator: Translator, rule: Rule) -> Iterator[str]:
    if not rule.examples:
        yield "it has no example; add `examples: [{before: ..., after: ...}]`"
        return
    is_used = False
    for example in rule.examples:
        expected = example.before if example.after is None else example.after
        result, fired = run_example(translator, rule, example)
        is_used = is_used or fired
        if result != expected:
            yield f"{example.before!r} becomes {result!r}, not {expected!r}"
        elif not isinstance(rule, SCOPE_ONLY_KINDS):
            again, _ = run_example(translator, rule, msgspec.structs.replace(example, before=result))
            if again != result:
                yield f"translated a second time, {result!r} becomes {again!r}"
    if not is_used:
        yield "it acts on none of its examples; check its scope, their `file`, and later rules for the same text"


def run_example(translator: Translator, rule: Rule, example: Example) -> tuple[str, bool]:
    """What the rules make of an example, and whether this rule had a part in it."""
    if isinstance(rule, OwnRule) and rule.sections:
        return _without_owned_sections(translator, rule, example)
    if isinstance(rule, (PathRule, *SCOPE_ONLY_KINDS)):
        path, treatment, deciding_rule = translator.paths.place(example.before)
        if isinstance(rule, WatchRule) and covers(rule, example.before, path):
            return "watched", True
        is_moved = isinstance(rule, PathRule) and f"{example.before}/".startswith(f"{rule.source.rstrip('/')}/")
        return path if treatment == "carried" else treatment, is_moved or deciding_rule == rule.id
    translation = translator.translate(example.file, encode(example.before))
    return decode(translation.data), any(firing.rule == rule.id for firing in translation.firings)


def _without_owned_sections(translator: Translator, rule: OwnRule, example: Example) -> tuple[str, bool]:
    text = whole = decode(translator.translate(example.file, encode(example.before)).data)
    for section in rule.sections if covers(rule, example.file, translator.paths.translate(example.file)) else ():
        if span := find_section(text, section):
            text = text[: span[0]] + text[span[1] :]
    return text, text != whole

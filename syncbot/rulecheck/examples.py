"""Runs the before and after examples of each rule."""

from collections.abc import Iterator

import msgspec

from syncbot.rules.rule import Rule
from syncbot.rules.ruleset import RuleSet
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
        result, fired = rule.run_example(example, translator)
        is_used = is_used or fired
        if result != expected:
            yield f"{example.before!r} becomes {result!r}, not {expected!r}"
        elif rule.stage is not None:
            again, _ = rule.run_example(msgspec.structs.replace(example, before=result), translator)
            if again != result:
                yield f"translated a second time, {result!r} becomes {again!r}"
    if not is_used:
        yield "it acts on none of its examples; check its scope, their `file`, and later rules for the same text"

"""What a renamed flag needs beside its name: another number, more flags, or a look."""

from collections.abc import Sequence
from typing import NamedTuple

from syncbot.rewrite.arguments.model import Word
from syncbot.rules.kinds.flag import OWN_VALUE, FlagRule
from syncbot.rules.kinds.flag.arithmetic import calculate, names_in
from syncbot.rules.kinds.flag.conditions import matched_parts
from syncbot.rules.kinds.flag.neighbours import Neighbours
from syncbot.rules.written import FlagPlace


class Adjusted(NamedTuple):
    numbers: Sequence[str] = ()
    """One for each value, or none if the values stay."""
    add: Sequence[str] = ()
    detail: str = ""
    """Why a person should look, if one should."""


def adjusted(rule: FlagRule, place: FlagPlace, values: Sequence[Word], neighbours: Neighbours) -> Adjusted:
    """By the first of the rule's adjustments that fits."""
    texts = neighbours.values | {OWN_VALUE: " ".join(word.text for word in values)}
    tested: list[str] = []
    adjustments = [each for each in rule.adjust if not each.places or place in each.places]
    for adjustment in adjustments:
        tested += adjustment.when
        if matched_parts(adjustment.when, texts) is None:
            continue
        formula = adjustment.number
        detail = adjustment.ask or neighbours.doubt([*tested, *names_in(formula or OWN_VALUE)])
        numbers = [calculate(formula, texts | {OWN_VALUE: word.text}) for word in values] if formula else []
        if None in numbers:
            used = (name for name in names_in(formula) if neighbours.values.get(name, "").isdecimal())
            known = "".join(f", with {name} = {texts[name]}" for name in used)
            return Adjusted((), adjustment.add, f"the number was not converted: it must be `{formula}`{known}")
        return Adjusted([str(number) for number in numbers], adjustment.add, detail)
    doubt = neighbours.doubt(tested)
    is_copied = doubt and any(each.number for each in adjustments)
    return Adjusted(detail=f"the number was not converted: {doubt}" if is_copied else doubt)

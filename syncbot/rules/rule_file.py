"""A file of rules, which may have every kind that is found in `rules.kinds`."""

from functools import reduce
from operator import or_
from types import ModuleType
from typing import TYPE_CHECKING

from syncbot.formats.documents import Record
from syncbot.rules.fields import TextOrList
from syncbot.rules.rule import Rule
from syncbot.system.discovery import modules_of


def _kind_in(module: ModuleType) -> type[Rule]:
    kind: type[Rule] = module.KIND
    if "writes" not in vars(kind):  # an inherited one would not know what this kind adds
        raise TypeError(f"{kind.__name__} does not define `writes`, so it cannot be checked against the engine")
    return kind


KINDS = sorted(map(_kind_in, modules_of("syncbot.rules.kinds")), key=lambda kind: kind.stage or 0)
"""Those about whole files first, and then in the order in which their passes run."""

if TYPE_CHECKING:
    AnyRule = Rule
else:
    AnyRule = reduce(or_, KINDS)


class RuleFile(Record, kw_only=True):
    """A file of rules."""

    version: int
    """The version of the format, which is 1."""
    scope: TextOrList = "**"
    """The scope of each rule that gives none."""
    disable: list[str] = []
    """Ids of rules to switch off, in whatever file they are."""
    rules: list[AnyRule] = []
    """Each has a `kind`, the keys of every rule, and those of its kind."""

"""The table of checks. Each module has `check(context)` and `REPORTS`: the names of its findings and their meaning."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from syncbot.audit.checks import conflicts
from syncbot.audit.context import Context
from syncbot.audit.finding import Finding


class Check(NamedTuple):
    run: Callable[[Context], Iterable[Finding]]
    reports: Mapping[str, str]
    fast: bool = False
    """Whether `merge` runs it on what it touched."""
    inheritable: bool = False
    """Whether the same finding in the mirror means that upstream has the fault too. Not so for translation faults."""


CHECKS: tuple[Check, ...] = (Check(conflicts.check, conflicts.REPORTS),)

"""What a check of the audit is. Each module under `checks/` has one, as `CHECK`."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from syncbot.audit.context import Context
from syncbot.formats.finding import Finding


class Check(NamedTuple):
    run: Callable[[Context], Iterable[Finding]]
    reports: Mapping[str, str]
    """The name of each kind of finding, and what it means."""
    fast: bool = False
    """Whether `merge` runs it on what it touched."""
    inheritable: bool = False
    """Whether the same finding in the mirror means that upstream has the fault too. Not so for translation faults."""
    about_parity: bool = False
    """Whether it only says how a file differs from the mirror, so that accepting the divergence settles it."""
    needs_engine: bool = False
    """Whether it finds nothing in a fork that has no engine."""

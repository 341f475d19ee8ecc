"""The table of checks. Each module has `check(context)` and `REPORTS`: the names of its findings and their meaning."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from syncbot.audit.checks import (
    arguments,
    calls,
    casing,
    ci_lists,
    conflicts,
    duplicates,
    engine_attributes,
    engine_bindings,
    engine_fields,
    engine_flags,
    engine_imports,
    engine_pages,
    engine_routes,
    engine_sampling,
    engine_snapshot,
    engine_variables,
    idioms,
    imports,
    leftovers,
    links,
    missing_files,
    names,
    omissions,
    provenance,
    script_paths,
    scripts,
    stale_lines,
    syntax_errors,
    variables,
)
from syncbot.audit.context import Context
from syncbot.formats.finding import Finding


class Check(NamedTuple):
    run: Callable[[Context], Iterable[Finding]]
    reports: Mapping[str, str]
    fast: bool = False
    """Whether `merge` runs it on what it touched."""
    inheritable: bool = False
    """Whether the same finding in the mirror means that upstream has the fault too. Not so for translation faults."""


CHECKS: tuple[Check, ...] = (
    Check(conflicts.check, conflicts.REPORTS),
    Check(syntax_errors.check, syntax_errors.REPORTS, fast=True, inheritable=True),
    Check(imports.check, imports.REPORTS, fast=True, inheritable=True),
    Check(calls.check, calls.REPORTS, fast=True, inheritable=True),
    Check(names.check, names.REPORTS, fast=True, inheritable=True),
    Check(duplicates.check, duplicates.REPORTS, fast=True, inheritable=True),
    Check(arguments.check, arguments.REPORTS, fast=True),
    Check(variables.check, variables.REPORTS),
    Check(engine_snapshot.check, engine_snapshot.REPORTS),
    Check(engine_flags.check, engine_flags.REPORTS, fast=True),
    Check(engine_fields.check, engine_fields.REPORTS, fast=True),
    Check(engine_attributes.check, engine_attributes.REPORTS, fast=True),
    Check(engine_variables.check, engine_variables.REPORTS, fast=True),
    Check(engine_pages.check, engine_pages.REPORTS),
    Check(engine_routes.check, engine_routes.REPORTS, fast=True),
    Check(engine_imports.check, engine_imports.REPORTS, fast=True),
    Check(engine_bindings.check, engine_bindings.REPORTS, fast=True),
    Check(engine_sampling.check, engine_sampling.REPORTS, fast=True),
    Check(leftovers.check, leftovers.REPORTS, fast=True),
    Check(casing.check, casing.REPORTS),
    Check(provenance.check, provenance.REPORTS),
    Check(idioms.check, idioms.REPORTS, fast=True),
    Check(scripts.check, scripts.REPORTS, fast=True, inheritable=True),
    Check(script_paths.check, script_paths.REPORTS, fast=True, inheritable=True),
    Check(links.check, links.REPORTS, fast=True, inheritable=True),
    Check(ci_lists.check, ci_lists.REPORTS, fast=True),
    Check(missing_files.check, missing_files.REPORTS),
    Check(omissions.check, omissions.REPORTS),
    Check(stale_lines.check, stale_lines.REPORTS),
)

PARITY_FINDINGS = frozenset({*missing_files.REPORTS, *omissions.REPORTS, *stale_lines.REPORTS})
"""They say how a file differs from the mirror, so accepting its divergence settles them."""

LEDGER_REPORTS = {
    "changed-divergence": "A file changed, in the fork or upstream, after its divergence was accepted.",
    "unused-acceptance": "An accepted finding no longer occurs, so its entry can go.",
}
AUDIT_FINDINGS = {name: meaning for check in CHECKS for name, meaning in check.reports.items()} | LEDGER_REPORTS

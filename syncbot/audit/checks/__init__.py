"""The audit's checks, one a file. A module here needs only its `CHECK` to be run, listed and documented."""

from syncbot.audit.check import Check
from syncbot.system.discovery import modules_of

CHECKS: tuple[Check, ...] = tuple(module.CHECK for module in modules_of(__name__))

PARITY_FINDINGS = frozenset(name for check in CHECKS if check.about_parity for name in check.reports)

ENGINE_FINDINGS = frozenset(name for check in CHECKS if check.needs_engine for name in check.reports)

ACCEPTANCE_FINDINGS = {
    "changed-divergence": "A file changed, in the fork or upstream, after its divergence was accepted.",
    "unused-acceptance": "An accepted finding no longer occurs, so its entry can go.",
}
AUDIT_FINDINGS = {name: meaning for check in CHECKS for name, meaning in check.reports.items()} | ACCEPTANCE_FINDINGS

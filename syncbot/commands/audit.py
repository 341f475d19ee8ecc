"""`syncbot audit`: whether the fork is its mirror plus what the ledgers explain."""

from collections.abc import Sequence
from contextlib import nullcontext
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from syncbot.commands import audit_patches, audit_prs
from syncbot.commands.common import (
    HERE,
    NEEDS_A_PERSON,
    Format,
    FormatOption,
    RepoOption,
    print_json,
    print_lines,
    show,
)
from syncbot.commands.engine_help import is_in_a_fork_without_engine
from syncbot.commands.options import ByOption, ReasonOption
from syncbot.commands.paths import from_the_top
from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork
from syncbot.git.locks import exclusive
from syncbot.ledgers.divergences import Divergences
from syncbot.review.sign_off import SignOff
from syncbot.system.progress import step
from syncbot.text.wording import count

if TYPE_CHECKING:
    from syncbot.audit.report import Report
    from syncbot.audit.whole_tree import Audit

app = typer.Typer(
    help="Find faults in the fork, and differences from upstream that no rule or ledger explains.", no_args_is_help=True
)
app.command()(audit_prs.prs)
app.command()(audit_patches.patches)


class AuditFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"
    GITHUB = "github"


class FailOn(StrEnum):
    ERROR = "error"
    WARNING = "warning"


@app.command("whole-tree")
def whole_tree(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="PATH", help="Report on these files and folders only.")
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="REV", help="Report only what is new after this commit of the fork.")
    ] = None,
    fix: Annotated[bool, typer.Option("--fix", help="Apply the fixes that are certain, and show the diff.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="With --fix, show the diff and write nothing.")] = False,
    notes: Annotated[bool, typer.Option("--notes", help="List notes too. JSON always has them.")] = False,
    classes: Annotated[bool, typer.Option("--classes", help="List each path that is not identical.")] = False,
    fail_on: Annotated[FailOn, typer.Option(help="Exit with 1 from this severity up.")] = FailOn.ERROR,
    repo: RepoOption = HERE,
    output: Annotated[
        AuditFormat, typer.Option("--format", help="Choose the form of the output. With github, it is annotations.")
    ] = AuditFormat.TEXT,
) -> None:
    """Check every file of the fork. Each is compared with translated upstream at the cutoff."""

    if dry_run and not fix:
        raise SyncbotError("--dry-run has no meaning without --fix", "Add --fix, or leave --dry-run out.")
    fork = Fork(repo)
    with exclusive(fork.git) if fix and not dry_run else nullcontext(), step("Auditing"):
        audit = _audit(fork, [from_the_top(fork, repo, path) for path in paths or ()], since)
        report = audit.fix(write=not dry_run) if fix else audit.report()
    _print_report(report, audit, output, notes=notes, classes=classes)
    if report.counts["error"] or (fail_on is FailOn.WARNING and report.counts["warning"]):
        raise typer.Exit(NEEDS_A_PERSON)


def _audit(fork: Fork, paths: Sequence[str] = (), since: str | None = None) -> "Audit":
    """During a merge, the fork is checked against the commit that it is being brought to."""
    from syncbot.audit.whole_tree import Audit
    from syncbot.fork.pending_merge import MergeRecords

    pending = MergeRecords(fork).pending()
    return Audit(fork, paths, since, cutoff=pending.report.cutoff if pending else None)


def _print_report(report: "Report", audit: "Audit", output: AuditFormat, *, notes: bool, classes: bool) -> None:
    from syncbot.audit.checks import AUDIT_FINDINGS
    from syncbot.audit.output import github, sarif, text

    listed = [finding for finding in report.findings if notes or finding.severity != "note"]
    match output:
        case AuditFormat.JSON:
            print_json(report)
        case AuditFormat.SARIF:
            print_json(sarif.sarif_log(listed, AUDIT_FINDINGS, audit.context))
        case AuditFormat.GITHUB:
            print_lines([*github.annotations(listed), *text.summary_lines(report)])
        case AuditFormat.TEXT:
            print_lines(text.report_lines(report, AUDIT_FINDINGS, notes=notes, paths=classes))


@app.command()
def accept(
    reason: ReasonOption,
    places: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATH[:LINE]", help="Accept the findings in these files, folders or lines."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Accept all of today's errors and warnings.")] = False,
    cause: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Accept the findings that have this cause today.")
    ] = None,
    check: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Accept only the findings of this check.")
    ] = None,
    subject: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Accept only the findings about this name or text.")
    ] = None,
    gap: Annotated[
        str | None, typer.Option("--gap", metavar="ID", help="Accept them only until this gap closes.")
    ] = None,
    by: ByOption = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Accept findings as they are. They go into the ledger, and the audit then fails only on new ones."""
    from syncbot.audit.output.text import finding_lines
    from syncbot.fork.state import ForkState
    from syncbot.review import accepting
    from syncbot.review.references import require_active_gap

    if (places or cause) if everything else not (places or cause or check or subject):
        raise SyncbotError(
            "it is unclear which findings to accept", "Give PATH[:LINE], --cause, --check or --subject, or else --all."
        )
    if gap == "":
        raise SyncbotError("--gap is empty", "Name a gap, or leave it out to accept the findings for good.")
    fork = Fork(repo)
    sign_off = SignOff.today(fork, reason, by)
    wanted = [accepting.PathOrLine.parse(from_the_top(fork, repo, place)) for place in places or ()]
    with exclusive(fork.git):
        require_active_gap(ForkState(fork), gap)
        audit = _audit(fork)
        findings = accepting.select(audit.report().findings, wanted, check or (), subject, cause or ())
        if not (findings or everything):
            raise SyncbotError("there is no such finding to accept", "Choose from `syncbot audit whole-tree`.")
        accepting.accept_findings(audit, findings, sign_off, gap)
    lines = [] if everything else list(finding_lines(findings, {}))
    lines.append(f"Accepted {count(len(findings), 'finding')} in {Divergences.FILE}.")
    lines += [f"When {gap} closes, the audit reports them again."] if gap and findings else []
    show({"findings": findings, "gap": gap}, output, lambda _: lines)


@app.command("accept-divergence")
def accept_divergence(
    reason: ReasonOption,
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="PATH", help="Accept the differences in these files or folders.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Accept every file that differs or is missing today.")
    ] = False,
    by: ByOption = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Record that files differ from upstream on purpose.

    That lasts until either side changes. Faults in those files are still reported.
    """
    from syncbot.review import accepting

    if bool(paths) == everything:
        raise SyncbotError("it is unclear which files to accept", "Give either PATH or --all.")
    fork = Fork(repo)
    sign_off = SignOff.today(fork, reason, by)
    with exclusive(fork.git):
        audit = _audit(fork)
        chosen = accepting.diverging(audit, [from_the_top(fork, repo, path) for path in paths or ()])
        accepting.accept_divergences(audit, chosen, sign_off)
    show({"paths": chosen}, output, lambda _: [f"Accepted {count(len(chosen), 'divergence')} in {Divergences.FILE}."])


@app.command()
def prune(repo: RepoOption = HERE, output: FormatOption = Format.TEXT) -> None:
    """Remove acceptances that are no longer needed. Their finding is gone, or their file no longer differs."""
    from syncbot.review import accepting

    fork = Fork(repo)
    with exclusive(fork.git):
        removed = accepting.prune(_audit(fork))
    show({"removed": removed}, output, lambda _: [f"Removed {count(removed, 'acceptance')} from {Divergences.FILE}."])


@app.command()
def checks(repo: RepoOption = HERE, output: FormatOption = Format.TEXT) -> None:
    """List the checks of `audit whole-tree`."""
    from syncbot.audit.checks import AUDIT_FINDINGS, ENGINE_FINDINGS

    idle = ENGINE_FINDINGS if is_in_a_fork_without_engine() else frozenset()
    show(
        {"checks": AUDIT_FINDINGS},
        output,
        lambda _: (f"{name:<26} {meaning}" for name, meaning in AUDIT_FINDINGS.items() if name not in idle),
    )

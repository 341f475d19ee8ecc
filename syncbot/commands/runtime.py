"""`syncbot runtime`: moves a hand port onto the runtime."""

from collections.abc import Iterator
from typing import Annotated

import typer

from syncbot.adoption.hand_port import staging
from syncbot.adoption.hand_port.files import Overrides
from syncbot.adoption.hand_port.report import AdoptedFile, RuntimeAdoption, in_short
from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, print_lines, show
from syncbot.commands.merge_details import grouped, place
from syncbot.commands.options import DryRunOption
from syncbot.errors import SyncbotError
from syncbot.fork.repository import Fork, work_tree_root
from syncbot.formats.finding import Finding
from syncbot.git.runner import Git
from syncbot.merge.runtime_bundle import FOLDER
from syncbot.text.wording import count, printable

_FINDINGS_OF_A_FILE = 3
_HEADINGS = {
    "returned": "These files return to the mirror, without the fork's edits of what is named:",
    "mixed": "These files lose the edits of what is named. Check that none of those that stay is the port:",
    "added": "These files of upstream's are added:",
    "updated": "In these files, only lines change that rules write:",
}

app = typer.Typer(help="Move a fork that was ported by hand onto the runtime.", no_args_is_help=True)


@app.command()
def adopt(
    dry_run: DryRunOption = False,
    abort: Annotated[bool, typer.Option("--abort", help="Undo the adoption that is staged.")] = False,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="Leave these files as they are. You can repeat it, and use patterns."),
    ] = None,
    restore: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="Take these files whole from the mirror. You can repeat it too."),
    ] = None,
    profile: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Use this profile's rules. The default is the one that fits the fork."),
    ] = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Show the lines of each edit that is undone, and the reason.")
    ] = False,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Return the engine code to the mirror, bound to the runtime, and keep the fork's own work.

    The result is one staged change. What the fork could do and the runtime may not is listed first, as gaps.
    """
    if abort:
        if dry_run or keep or restore or profile:
            raise SyncbotError("--abort takes none of --dry-run, --keep, --restore and --profile", "Give it alone.")
        # Half a checkout may lack the config, so this asks only for the repository.
        show(staging.abort(Git(work_tree_root(repo.absolute()))), output, _outcome)
        return

    def announce(report: RuntimeAdoption) -> None:
        if output is Format.TEXT:
            print_lines(map(printable, _describe(report, verbose)))

    overrides = Overrides(keep or (), restore or ())
    if dry_run:
        announce(report := staging.preview(Fork(repo), profile, overrides))
    else:
        report = staging.stage(Fork(repo), profile, overrides, announce)
    show(report, output, _outcome, report.needs_a_person)


def _describe(report: RuntimeAdoption, verbose: bool) -> Iterator[str]:
    yield from _section(
        "Gaps: the fork could do this, and the runtime may not:",
        [line for gap in report.gaps for line in (f"{gap.id}: {gap.capability}", *(f"  {it}" for it in gap.evidence))],
    )
    for status, heading in _HEADINGS.items():
        files = (file for file in report.files if file.status == status)
        yield from _section(heading, [line for file in files for line in _describe_file(file, verbose)])
    yield from _section(
        "These files stay, but name what goes:", [f"{it.path}: {', '.join(it.names)}" for it in report.dependents]
    )
    for reason, notices in grouped((notice.reason, notice) for notice in report.notices).items():
        places = ((f"the rule {it.rule}" if it.rule else place(it.path, it.line), it.detail) for it in notices)
        yield from _section(reason, [": ".join(filter(None, each)) for each in places])
    for severity in ("error", "warning"):
        by_file = grouped((each.path, each) for each in report.findings if each.severity == severity)
        rows = [line for each in by_file.values() for line in _describe_findings(each, verbose)]
        yield from _section(f"New {severity}s:", rows)


def _describe_findings(findings: list[Finding], verbose: bool) -> Iterator[str]:
    shown = findings if verbose else findings[:_FINDINGS_OF_A_FILE]
    yield from (f"{place(each.path, each.line)}: {each.message}" for each in shown)
    if more := len(findings) - len(shown):
        yield f"{findings[0].path}: and {more} more, which --verbose lists"


def _section(heading: str, rows: list[str]) -> list[str]:
    return [heading, *(f"  {row}" for row in rows), ""] if rows else []


def _describe_file(file: AdoptedFile, verbose: bool) -> Iterator[str]:
    if not verbose:
        yield ": ".join(filter(None, (file.path, ", ".join(file.undone_names))))
        yield from [f"  These stay: {', '.join(in_short(file.kept))}"] if file.kept else ()
        return
    yield file.path
    for edit in file.undone:
        yield f"  {edit.name}: {edit.reason}"
        yield from (f"    {line}" for line in edit.lines)
    yield from [f"  These stay: {', '.join(file.kept)}"] if file.kept else ()
    yield from ["  The rules:", *(f"    {line}" for line in file.by_rules)] if file.by_rules else ()


def _outcome(report: RuntimeAdoption) -> Iterator[str]:
    if report.state == "aborted":
        yield f"The fork is back at {report.start[:9]}. What the files held is saved under {report.saved}."
        return
    edits = count(sum(len(file.undone) for file in report.files), "edit")
    errors = count(sum(finding.severity == "error" for finding in report.findings), "new error")
    facts = f"{count(len(report.files), 'file')} changed, {edits} undone, {count(len(report.gaps), 'gap')}, {errors}"
    if report.state == "dry-run":
        yield f"With the runtime {report.runtime}: {facts}. This was a dry run, and nothing was changed."
        return
    yield f"Staged the runtime {report.runtime}: {facts}. The commit {report.start[:9]} has all that is undone."
    yield ""
    yield "Next:"
    yield "  git diff --cached"
    yield "  git commit -m 'Adopt the runtime'    # or undo it: syncbot runtime adopt --abort"
    yield f"  pip install -e '{FOLDER}[engine]'    # without a GPU: python {FOLDER}/install_cpu.py"

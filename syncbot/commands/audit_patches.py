"""`syncbot audit patches`: whether the engine patches are applied, still apply, and are still needed."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.fork.repository import Fork
from syncbot.text.wording import printable

if TYPE_CHECKING:
    from syncbot.audit.patches.report import PatchReport, SeriesTrial

_ABOUT_HUNKS = ("patch-conflict", "patch-already-upstream", "unchecked-hunk")
_VERDICTS = {
    "applies": "applies, and is still needed",
    "already-upstream": "is all upstream, so it can be dropped",
    "partly-upstream": "is partly upstream; drop those hunks and keep the others",
    "conflicts": "does not apply; it cannot be dropped unread",
    "unreadable": "cannot be read",
}


def patches(
    span: Annotated[
        str | None,
        typer.Argument(
            metavar="RANGE", help="Look for upstream's patches in this range. The default starts where init did."
        ),
    ] = None,
    against: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="SOURCE", help="Try the patches on this folder or wheel of the engine. You can repeat it."
        ),
    ] = None,
    repo: RepoOption = HERE,
    output: FormatOption = Format.TEXT,
) -> None:
    """Check the fork's patches to its engine.

    They are compared with the ledger, the Dockerfile, the engine's source and upstream's own patches.
    """
    from syncbot.audit.patches.audit import audit_patches
    from syncbot.fork.state import ForkState

    state = ForkState(Fork(repo))
    report = audit_patches(state, against or (), state.window(span) if span else None)
    show(report, output, _describe, report.has_errors)


def _describe(report: "PatchReport") -> Iterator[str]:
    from syncbot.audit.output.text import finding_lines
    from syncbot.audit.patches.audit import PATCH_FINDINGS

    present = [patch for patch in report.patches if patch.present]
    pin = f", pinned to {report.pin}" if report.pin else ""
    yield f"Engine patches{pin}:" if present else "The fork has no patches."
    for number, patch in enumerate(present, 1):
        applied = {True: f"  applied by {report.dockerfile}", False: "  NOT applied", None: ""}[patch.applied]
        yield printable(f"  {number}. {patch.path}{applied}")
    yield ""
    for trial in report.trials:
        yield from map(printable, _trial_lines(trial))
    yield from finding_lines([each for each in report.findings if each.check not in _ABOUT_HUNKS], PATCH_FINDINGS)
    if present and not report.trials:
        yield "No hunk was tried: give the engine's folder or wheel with --against."


def _trial_lines(trial: "SeriesTrial") -> Iterator[str]:
    yield f"Against {trial.source}{f' ({trial.release})' if trial.release else ''}:"
    for patch in trial.patches:
        yield f"  {patch.path} {_VERDICTS[patch.status]}"
        yield from (f"    {hunk.status:<17}{hunk.file} {hunk.header}: {hunk.detail}" for hunk in patch.hunks)
    yield ""

"""Audits the series of engine patches, and tries it on sources of the engine."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from syncbot.audit.patches.applying import HunkResult, Scratch
from syncbot.audit.patches.reading import FilePatch, read_patch
from syncbot.audit.patches.report import PatchReport, PatchResult, SeriesTrial, Verdict
from syncbot.audit.patches.series import Series
from syncbot.audit.patches.source import EngineSource
from syncbot.audit.patches.uncovered import Uncovered, uncovered_patches
from syncbot.engine.library import plain_release
from syncbot.errors import SyncbotError
from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding, Severity
from syncbot.git.upstream import Range

PATCH_FINDINGS = {
    "patch-conflict": "A hunk does not apply.",
    "patch-already-upstream": "The engine has a hunk's result, so the hunk can go.",
    "unchecked-hunk": "A hunk could not be tried.",
    "unreadable-patch": "A patch is no unified diff.",
    "patch-not-copied": "The Dockerfile does not bring a patch into the image.",
    "patch-not-applied": "The Dockerfile copies a patch and never applies it.",
    "patch-order": "The Dockerfile's order is not the ledger's.",
    "copied-patch-gone": "The Dockerfile copies a patch that the fork does not have.",
    "no-dockerfile": "Nothing shows that the patches are applied.",
    "unrecorded-patch": "A patch is not in the ledger.",
    "missing-patch": "The ledger lists a patch that the fork does not have.",
    "patch-pin": "A patch was written for another release of the engine.",
    "uncovered-upstream-patch": "Upstream changed one of its engine patches, and no gap or decision covers that.",
}


def audit_patches(state: ForkState, sources: Sequence[Path] = (), span: Range | None = None) -> PatchReport:
    """`sources` are folders or wheels of the engine. `span` is where to look for changes to upstream's patches."""
    engines = [EngineSource(path) for path in sources]
    series = Series(state)
    findings = list(series.findings())
    parsed: dict[str, list[FilePatch]] = {}
    for path in (patch.path for patch in series.patches if patch.present):
        try:
            parsed[path] = read_patch(state.files[path].data, path)
        except SyncbotError as error:
            parsed[path] = []
            findings.append(
                Finding(
                    check="unreadable-patch",
                    severity="error",
                    path=path,
                    line=None,
                    message=f"{error.cause}. {error.fix}",
                    subject=path,
                )
            )
    trials = [_try(state, parsed, engine) for engine in engines]
    uncovered = uncovered_patches(state, span)
    findings += [finding for trial in trials for finding in _trial_findings(state, trial)]
    findings += [_uncovered_finding(each) for each in uncovered]
    return PatchReport(
        pin=state.pin.release if state.pin else None,
        dockerfile=series.dockerfile,
        patches=series.patches,
        trials=trials,
        uncovered=uncovered,
        findings=findings,
    )


def _try(state: ForkState, series: dict[str, list[FilePatch]], source: EngineSource) -> SeriesTrial:
    needed = [file.old for files in series.values() for file in files if file.old]
    scratch = Scratch(source, source.folders_to_strip(needed))
    results = []
    for path, files in series.items():
        hunks = [result for file in files for result in scratch.apply(file)]
        results.append(PatchResult(path=path, status=verdict_of(hunks), hunks=hunks))
    engine = state.fork.config.engine
    return SeriesTrial(
        source=str(source.path), release=source.release(engine.name) if engine else None, patches=results
    )


def verdict_of(hunks: Sequence[HunkResult]) -> Verdict:
    outcomes = {hunk.status for hunk in hunks}
    if not outcomes:
        return "unreadable"
    if "conflicts" in outcomes:
        return "conflicts"
    if "already-upstream" in outcomes:
        return "already-upstream" if len(outcomes) == 1 else "partly-upstream"
    return "applies"


def _trial_findings(state: ForkState, trial: SeriesTrial) -> Iterator[Finding]:
    engine = trial.release or Path(trial.source).name
    # On the pinned release, a hunk that is there already stops the image's build.
    is_pinned = state.pin and trial.release and plain_release(trial.release) == plain_release(state.pin.release)
    kinds: dict[str, tuple[str, Severity, str]] = {
        "conflicts": ("patch-conflict", "error", "does not apply to"),
        "already-upstream": ("patch-already-upstream", "error" if is_pinned else "warning", "is already in"),
        "unchecked": ("unchecked-hunk", "warning", "was not tried on"),
    }
    for patch in trial.patches:
        for hunk in patch.hunks:
            if hunk.status in kinds:
                check, severity, words = kinds[hunk.status]
                name = f"{hunk.file} {hunk.header}".strip()
                yield Finding(
                    check=check,
                    severity=severity,
                    path=patch.path,
                    line=hunk.line,
                    message=f"`{name}` {words} {engine}: {hunk.detail}",
                    subject=name,
                )


def _uncovered_finding(patch: Uncovered) -> Finding:
    when = "" if patch.merged else ", not merged yet"
    message = f"upstream changed `{patch.path}` in {', '.join(patch.commits)}{when}; no gap or decision covers it"
    severity: Severity = "warning" if patch.merged else "note"
    return Finding(
        check="uncovered-upstream-patch",
        severity=severity,
        path=patch.path,
        line=None,
        message=message,
        subject=patch.path,
    )

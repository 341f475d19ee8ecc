"""What `engine upgrade` reports."""

from typing import Literal

import msgspec

from syncbot.audit.patches.report import Verdict

BreakKind = Literal[
    "import", "attribute", "call", "override", "flag", "value", "config-field", "variable", "route", "request-field",
    "reply-field",
]  # fmt: skip
HunkNeed = Literal["yes", "no", "probably-not", "unknown"]


class EngineBreak(msgspec.Struct, kw_only=True):
    """Something in the fork that works on the old release and not on the new."""

    kind: BreakKind
    severity: Literal["error", "warning"]
    """A warning is guarded, only talked about, or less certain."""
    path: str
    line: int
    subject: str
    message: str
    successor: str | None = None
    guarded: bool = False
    """The code survives the failure, and so goes on without a word."""
    patch: str | None = None
    """The fork's patch that provides it on the old release."""
    mended: bool = False
    """The upgrade rewrites the line."""

    @property
    def identity(self) -> tuple[str, int, str]:
        return self.path, self.line, self.subject


class PinPlace(msgspec.Struct, kw_only=True):
    """A place that names the old release."""

    path: str
    line: int | None
    """None for a file or folder that is named after it."""
    text: str
    moved: bool
    reason: str = ""
    """Why it is left to a person."""


class HunkOutlook(msgspec.Struct, kw_only=True):
    file: str
    line: int | None
    """In the patch."""
    applies: bool | None
    needed: HunkNeed
    detail: str


class PatchOutlook(msgspec.Struct, kw_only=True):
    """One of the fork's patches on the new release."""

    path: str
    status: Verdict | Literal["unchecked"]
    applies: bool | None
    """Whether `git apply` takes all of it; None if that could not be tried."""
    needed: HunkNeed
    hunks: list[HunkOutlook] = []
    faults: list[str] = []
    """What is wrong with the engine's modules once it is applied."""
    used_by: list[str] = []
    """What the fork uses that the new release has only with this patch."""
    gaps: list[str] = []

    @property
    def needs_work(self) -> bool:
        return not self.applies or bool(self.faults) or self.needed != "yes"


class LedgerOutlook(msgspec.Struct, kw_only=True):
    """A gap or a rule to look at again."""

    id: str
    outlook: Literal["may-close", "may-reopen", "void", "may-be-needless"]
    message: str
    path: str
    line: int | None = None


class ComparedRelease(msgspec.Struct, kw_only=True):
    release: str
    surface: Literal["recorded", "derived"] | None = None
    """Where the flags, fields, variables and routes come from; None if nothing was compared."""


class UpgradeReport(msgspec.Struct, kw_only=True):
    """The output of `syncbot engine upgrade --format json`."""

    version: int = 1
    engine: str
    old: ComparedRelease
    new: ComparedRelease
    direction: Literal["upgrade", "downgrade", "same"]
    state: Literal["dry-run", "staged", "unchanged"]
    breaks: list[EngineBreak] = []
    pins: list[PinPlace] = []
    patches: list[PatchOutlook] = []
    gaps: list[LedgerOutlook] = []
    rules: list[LedgerOutlook] = []
    changed: list[str] = []
    """The paths that are staged, or would be."""
    notes: list[str] = []

    @property
    def needs_a_person(self) -> bool:
        return (
            any(not each.mended for each in self.breaks)
            or any(not each.moved for each in self.pins)
            or any(each.needs_work for each in self.patches)
            or any(each.outlook == "void" for each in self.rules)
        )

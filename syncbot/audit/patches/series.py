"""The fork's engine patches in order, checked against the ledger and the Dockerfile."""

from collections.abc import Iterator
from itertools import pairwise

from syncbot.audit.patches.dockerfile import Dockerfile, holds
from syncbot.audit.patches.report import PatchState
from syncbot.engine.library import plain_release
from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding, Severity
from syncbot.ledgers.gaps import Gaps
from syncbot.ledgers.patches import Patches

_SUFFIXES = (".patch", ".diff")
_LAST = float("inf")


def _configured_patches(state: ForkState) -> list[str]:
    """The fork's files that `engine.patches` names."""
    engine = state.fork.config.engine
    globs = engine.patches if engine else []
    return [path for path in state.files if any(holds(glob, path) for glob in globs)]


class Series:
    def __init__(self, state: ForkState) -> None:
        self._state = state
        self._entries = {entry.path: entry for entry in state.ledgers.read(Patches).patches}
        self.dockerfile = self._find_dockerfile()
        self._build = Dockerfile(state.files[self.dockerfile].text if self.dockerfile else "")
        named = {*self._entries, *_configured_patches(state)}
        self.patches = [self._patch(path) for path in self._ordered(named or self._guessed())]
        self._severity: Severity = "error" if named else "warning"

    def _find_dockerfile(self) -> str | None:
        state = self._state
        pinning = state.pin.path if state.pin else None
        usual = [path for path in (pinning, "docker/Dockerfile", "Dockerfile") if path and path in state.files]
        named = state.ledgers.read(Patches).dockerfile
        if named:
            return named if named in state.files else None
        return next((path for path in usual if state.files[path].language == "docker"), None)

    def _guessed(self) -> set[str]:
        """With nothing configured, the patch files that upstream does not have."""
        files = self._state.files.written_in("patch")
        mirrored = self._state.mirror.files
        return {file.path for file in files if file.path not in mirrored or not mirrored[file.path].is_in_fork}

    def _ordered(self, paths: set[str]) -> list[str]:
        """By the ledger's `order`, then as the Dockerfile applies them, then as the ledger lists them."""
        listed = list(dict.fromkeys([*self._entries, *sorted(paths)]))

        def rank(path: str) -> tuple[float, float]:
            order = self._entries[path].order if path in self._entries else None
            place = self._build.place_in_series(path)
            return _LAST if order is None else order, _LAST if place is None else place

        return sorted(listed, key=rank)

    def _patch(self, path: str) -> PatchState:
        entry = self._entries.get(path)
        patch = PatchState(path=path, present=path in self._state.files, in_ledger=entry is not None)
        if patch.present and self.dockerfile:
            patch.applied = self._build.place_in_series(path) is not None
        if entry:
            patch.reason, patch.owner, patch.pin = entry.reason, entry.owner, entry.pin
            patch.standing, patch.engine_prs, patch.as_of = entry.standing, entry.engine_prs, entry.as_of
            carried = (gap.id for gap in self._state.ledgers.read(Gaps).walk() if any(map(entry.is_named, gap.patches)))
            patch.gaps = list(dict.fromkeys([*entry.gaps, *carried]))
        return patch

    def findings(self) -> Iterator[Finding]:
        for patch in self.patches:
            yield from self._against_ledger(patch)
        present = [patch.path for patch in self.patches if patch.present]
        if self.dockerfile:
            yield from self._against_dockerfile(self.dockerfile, present)
        elif present:
            message = "no Dockerfile was found to check the patches against; name it as `dockerfile`"
            named = self._state.ledgers.read(Patches).dockerfile
            yield Finding(
                check="no-dockerfile",
                severity="error" if named else "note",
                path=Patches.FILE,
                line=None,
                message=message,
                subject=named or "",
            )

    def _against_ledger(self, patch: PatchState) -> Iterator[Finding]:
        path, pin = patch.path, self._state.pin
        if not patch.in_ledger:
            message = f"nothing says why `{path}` exists; record it with `syncbot ledger add patch`"
            yield Finding(
                check="unrecorded-patch", severity="warning", path=path, line=None, message=message, subject=path
            )
        elif not patch.present and not self._state.is_yet_to_come(path, self._entries[path].as_of):
            yield Finding(
                check="missing-patch",
                severity="warning",
                path=path,
                line=None,
                message=f"the ledger lists `{path}`, which is gone",
                subject=path,
            )
        elif patch.present and patch.pin and pin and plain_release(patch.pin) != plain_release(pin.release):
            message = (
                f"`{path}` was written for {patch.pin}, but the fork pins {pin.release}; try it, then update `pin`"
            )
            yield Finding(check="patch-pin", severity="warning", path=path, line=None, message=message, subject=path)

    def _against_dockerfile(self, dockerfile: str, present: list[str]) -> Iterator[Finding]:
        build = self._build
        for path in present:
            if (copy := build.copy_of(path)) is None:
                yield Finding(
                    check="patch-not-copied",
                    severity=self._severity,
                    path=dockerfile,
                    line=None,
                    message=f"does not copy `{path}`",
                    subject=path,
                )
            elif build.place_in_series(path) is None:
                yield Finding(
                    check="patch-not-applied",
                    severity=self._severity,
                    path=dockerfile,
                    line=copy.line,
                    message=f"does not apply `{path}`",
                    subject=path,
                )
        for line, source, _ in build.copies:
            if source.endswith(_SUFFIXES) and not any(holds(source, path) for path in self._state.files):
                message = f"copies `{source}`, which does not exist"
                yield Finding(
                    check="copied-patch-gone",
                    severity="error",
                    path=dockerfile,
                    line=line,
                    message=message,
                    subject=source,
                )
        ordered = [path for path in present if path in self._entries and self._entries[path].order is not None]
        places = {path: place for path in ordered if (place := build.place_in_series(path)) is not None}
        for first, second in pairwise(places):
            # One glob takes its files in the order of their names.
            if (places[first], first) > (places[second], second):
                message = f"applies `{second}` before `{first}`, against the ledger's order"
                line = build.applications[places[second]].line
                yield Finding(
                    check="patch-order", severity="error", path=dockerfile, line=line, message=message, subject=second
                )

"""Works out an upgrade: what it breaks, and which changes are safe. Nothing is written to the fork."""

import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from syncbot.engine.config import EngineConfig
from syncbot.engine.flags import field_of
from syncbot.engine.library import DERIVED_SURFACES, recorded_releases, release_order, snapshot_name, surface_folders
from syncbot.engine.pinned import Pin, files_under, find_pin
from syncbot.engine.surface import surface_bytes
from syncbot.errors import SyncbotError
from syncbot.fork.repository import CONFIG, RULES, Fork
from syncbot.fork.state import ForkState
from syncbot.git.index import read_index
from syncbot.rules.ruleset import rule_files
from syncbot.system.encoding import decode
from syncbot.system.progress import step
from syncbot.text.source import SourceFile
from syncbot.text.wording import first_few
from syncbot.upgrade.breaks import BreakFinder, providers
from syncbot.upgrade.changes import SafeChanges
from syncbot.upgrade.fetching import NEWEST, ReleaseSource, get_release, is_same_release, release_named
from syncbot.upgrade.guide import SourceGuide, load_guide
from syncbot.upgrade.outlook import LedgerOutlooks
from syncbot.upgrade.patches import PatchTrials
from syncbot.upgrade.pin_forms import PinForms
from syncbot.upgrade.pins import HAS_A_DIGEST, PinSearch
from syncbot.upgrade.report import ComparedRelease, EngineBreak, UpgradeReport
from syncbot.upgrade.surfaces import SurfacePair

_PATHS_NAMED = 3


@dataclass(frozen=True)
class UpgradeRequest:
    release: str
    source: Path | None = None
    old_release: str | None = None
    """By default, the pinned one."""
    old_source: Path | None = None


@dataclass
class UpgradePlan:
    report: UpgradeReport
    changes: SafeChanges = field(default_factory=SafeChanges)
    obstacle: SyncbotError | None = None
    """Why the pin cannot be moved."""


def plan_upgrade(fork: Fork, request: UpgradeRequest, *, is_dry_run: bool) -> UpgradePlan:
    config = fork.config.engine
    if config is None:
        raise SyncbotError(f"{CONFIG} has no `engine` section", "Add one, with the engine's `name` and its `pin`.")
    state, folders = ForkState(fork), surface_folders(fork.root)
    _ = fork.rules  # A fault in them is better heard of before a download than after.
    guide = load_guide(config.name, folders)
    wanted, spelt = release_named(request.release), _old_release(config, state.pin, request.old_release)
    recorded = recorded_releases(config.name, folders)
    if is_same_release(wanted, spelt) and spelt in recorded:
        return _unchanged(config, spelt)
    with tempfile.TemporaryDirectory(prefix="syncbot-") as scratch:
        new = get_release(guide, wanted, request.source, Path(scratch), "--source")
        is_same = is_same_release(new.release, spelt)
        if is_same and spelt in recorded:
            return _unchanged(config, spelt)
        old = new if is_same else get_release(guide, spelt, request.old_source, Path(scratch), "--old-source")
        with step(f"Comparing {config.name} {old.release} with {new.release}"):
            return _Planner(state, config, guide, old, new).plan(spelt, with_surface=not is_dry_run)


def _old_release(config: EngineConfig, pin: Pin | None, given: str | None) -> str:
    if given is not None and release_named(given) != NEWEST:
        return release_named(given)
    if pin is not None and re.match(r"v?\d+\.\d", pin.release):
        return release_named(pin.release)
    where = f"`{config.pin.pattern}` finds none in {config.pin.path}" if config.pin else "the config names none"
    raise SyncbotError(
        f"the release of {config.name} that the fork is on is unknown: {where}",
        f"Set `engine.pin` or `engine.release` in {CONFIG}, or name the nearest release with --from.",
    )


def _unchanged(config: EngineConfig, release: str) -> UpgradePlan:
    same = ComparedRelease(release=release)
    return UpgradePlan(UpgradeReport(engine=config.name, old=same, new=same, direction="same", state="unchanged"))


class _Planner:
    def __init__(
        self, state: ForkState, config: EngineConfig, guide: SourceGuide, old: ReleaseSource, new: ReleaseSource
    ) -> None:
        self._state, self._config, self._guide, self._old, self._new = state, config, guide, old, new
        self._surfaces = SurfacePair(config, guide, surface_folders(state.fork.root), old, new)
        self._changes = SafeChanges()
        self._tracked = read_index(state.fork.git).keys()
        is_back = release_order(new.release) < release_order(old.release)
        self._report = UpgradeReport(
            engine=config.name,
            old=ComparedRelease(release=old.release, surface="derived" if self._surfaces.is_derived else "recorded"),
            new=ComparedRelease(release=new.release, surface="derived" if self._surfaces.is_derived else "recorded"),
            direction="same" if old is new else "downgrade" if is_back else "upgrade",
            state="dry-run",
            notes=list(dict.fromkeys(self._surfaces.notes)),
        )

    def plan(self, spelt: str, with_surface: bool) -> UpgradePlan:
        """`spelt` is the old release as the fork writes it. The surface takes long, so a dry run only names it."""
        report, changes = self._report, self._changes
        if report.direction != "same":
            self._compare()
            self._find_pins(spelt)
        changed = {*changes.edited, *(path for path in self._tracked if changes.placed(path) != path)}
        report.changed = sorted(changed | set(map(changes.placed, changed)))
        if self._surfaces.needs_storing:
            report.changed.append(path := f"{DERIVED_SURFACES}/{snapshot_name(report.engine, report.new.release)}")
            if with_surface:
                changes.new_files[path] = surface_bytes(self._surfaces.to_store())
        return UpgradePlan(report, changes, self._obstacle())

    def _compare(self) -> None:
        state, report, old, new = self._state, self._report, self._surfaces.old, self._surfaces.new
        trials = PatchTrials(state, old, new)
        before, after = trials.old_with_patches(), trials.new_with_patches()
        finder = BreakFinder(state.files, self._config, before)
        found = finder.against(after)
        report.breaks, report.patches = found.breaks, trials.outlooks
        self._changes.edits += (each for each in found.mends if each.path in self._tracked)
        for each in report.breaks:
            each.mended &= each.path in self._tracked
        if before is not old:
            self._credit_patches(finder, trials, found.breaks if after is new else finder.against(new).breaks)
        outlooks = LedgerOutlooks(state, old, new)
        report.gaps = outlooks.gaps(report.patches)
        report.rules = outlooks.rules(finder.audit, before, after, report.gaps)
        tried = {each.path for each in report.patches}
        others = [
            each.path
            for each in state.files.written_in("patch")
            if each.path not in tried and f"\n+++ b/{self._guide.package}/" in each.text
        ]
        if others:
            report.notes.append(
                "These change the engine, and were not tried since `engine.patches` does not name them: "
                f"{first_few(others, _PATHS_NAMED)}."
            )

    def _credit_patches(self, finder: BreakFinder, trials: PatchTrials, without_patches: list[EngineBreak]) -> None:
        """What the fork uses and both releases lack comes from a patch, which is then needed in any case."""
        from_patches = {each.identity for each in finder.against(self._surfaces.old).breaks}
        prefixes = [field_of(each.flag_prefix) for each in self._config.programs.values() if each.flag_prefix]
        added, outlooks = trials.added_text(), {each.path: each for each in trials.outlooks}
        broken = {each.identity: each for each in self._report.breaks}
        for use in (each for each in without_patches if each.identity in from_patches):
            for path in providers(use.subject, added, prefixes):
                outlooks[path].needed = "yes"
                outlooks[path].used_by = sorted({*outlooks[path].used_by, use.subject})
                if use.identity in broken:
                    broken[use.identity].patch = broken[use.identity].patch or path

    def _find_pins(self, spelt: str) -> None:
        state, report, changes = self._state, self._report, self._changes
        forms = PinForms(self._config.name, self._guide)
        search = PinSearch(
            state.files, self._config, forms, spelt, report.new.release, [each.path for each in report.patches]
        )
        search.search(state.pin, state.files.keys() - self._tracked)
        search.in_rules(
            SourceFile(f"{RULES}/{name}", data) for name, data in rule_files(state.fork.root / RULES).items()
        )
        search.companions(self._old, self._new)
        changes.edits += search.edits
        changes.folders = search.folders
        applying = [each.path for each in report.patches if each.applies and not each.faults]
        places = [*search.places, *changes.follow_in_records(state, report.new.release, applying)]
        report.pins = sorted(places, key=lambda each: (each.path, each.line or 0))

    def _obstacle(self) -> SyncbotError | None:
        """The audit must read the new release from the fork afterwards."""
        config, root, release = self._config, self._state.fork.root, self._report.new.release

        def read(glob: str) -> dict[str, str]:
            paths = files_under(root)(glob)
            return {path: decode(self._changes.applied(path, (root / path).read_bytes())) for path in paths}

        pin = None if config.release else find_pin(config, read)
        if config.release or (pin and is_same_release(pin.release.removeprefix("v"), release)):
            return None
        if pin and any(
            (each.path, each.line, each.reason) == (pin.path, pin.line, HAS_A_DIGEST) for each in self._report.pins
        ):
            fix = "Take it out and commit that, upgrade, and then put in that of the new release."
            return SyncbotError(f"the pin cannot be moved: {HAS_A_DIGEST}", fix, file=pin.path, line=pin.line)
        return SyncbotError(
            f"after the move, `engine.pin` would find {pin.release if pin else 'no release'} and not {release}",
            f"Write {release} there by hand, make the pattern in {CONFIG} fit it, commit that, and run this with "
            f"--from {self._report.old.release}.",
            file=pin.path if pin else config.pin.path if config.pin else CONFIG,
            line=pin.line if pin else None,
        )

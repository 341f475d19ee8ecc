"""The surfaces of the two releases: the recorded ones if there are both, and else both as their source gives them.

Like is compared with like, so that what a derivation always misses is not taken for a change.
"""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from syncbot.engine.config import EngineConfig
from syncbot.engine.library import DERIVED_SURFACES, neighbours, recorded_releases
from syncbot.engine.modules import list_modules
from syncbot.engine.snapshot import Description
from syncbot.engine.surface import Surface, read_surface
from syncbot.formats import documents
from syncbot.text.wording import listing
from syncbot.upgrade.deriving import Derivation
from syncbot.upgrade.fetching import ReleaseSource
from syncbot.upgrade.guide import SourceGuide
from syncbot.upgrade.python_modules import PackageFiles
from syncbot.upgrade.tracing import Tracer
from syncbot.upgrade.views import ReleaseView


class SurfacePair:
    def __init__(
        self, config: EngineConfig, guide: SourceGuide, folders: Sequence[Path], old: ReleaseSource, new: ReleaseSource
    ) -> None:
        self._config, self._guide, self._folders = config, guide, folders
        self._stored = recorded_releases(config.name, folders)
        self._recorded = {
            release: path for release, path in self._stored.items() if not path.parent.match(DERIVED_SURFACES)
        }
        self.is_derived = not {old.release, new.release} <= self._recorded.keys()
        self.notes: list[str] = []
        nearest = neighbours(old.release, list(self._recorded))[:1]
        self._nearest = read_surface(self._recorded[nearest[0]]) if nearest else None
        self.old, self.new = self._view(old), self._view(new)
        if self.is_derived:
            lacking = sorted({old.release, new.release} - self._recorded.keys())
            self.notes.append(
                f"There is no snapshot of {config.name} {' or '.join(lacking)}, so flags, fields, variables and "
                "routes were read from source. A route there may not be mounted, and a flag or value that is put "
                "together as the engine runs is not seen. `syncbot engine snapshot` records the installed release."
            )

    def to_store(self) -> Surface:
        """The new release's surface for the audit, with the names in its modules."""
        files = self.new.files
        described = [path for folder in self._folders if (path := folder / f"{self._config.name}.yaml").is_file()]
        skipped = documents.load(described[0], Description).modules_without_names if described else ()
        modules = list_modules(files.package, files.root / files.package, skipped)
        return replace(self.new.surface, modules=self._of_others(self.new.surface) | modules)

    @property
    def needs_storing(self) -> bool:
        return self.new.surface.release not in self._stored

    def _view(self, source: ReleaseSource) -> ReleaseView:
        files = PackageFiles(source.root, self._guide.package)
        if not self.is_derived:
            return ReleaseView(
                self._with_other_programs(read_surface(self._recorded[source.release])), files, self._guide
            )
        derived = Derivation(
            self._config.name, source.release, Tracer(files), self._guide, self._config.variable_prefixes
        )
        if derived.not_found:
            self.notes.append(
                f"{derived.surface.title} has no {listing(derived.not_found)}, where syncbot looks for its flags, "
                "fields and values, so findings about those may be wrong or missing."
            )
        return ReleaseView(self._with_other_programs(derived.surface), files, self._guide)

    def _with_other_programs(self, surface: Surface) -> Surface:
        """A program with releases of its own, such as a router, does not move with the engine."""
        nearest = self._nearest
        if nearest is None:
            return surface
        others = {name: each for name, each in nearest.programs.items() if each.release != nearest.release}
        theirs = {
            name: fields
            for name, fields in nearest.configs.items()
            if any(fields.keys() == each.fields.keys() for each in others.values())
        }
        return replace(
            surface,
            programs=surface.programs | others,
            configs=surface.configs | theirs,
            modules=surface.modules | self._of_others(nearest),
        )

    def _of_others(self, surface: Surface) -> dict[str, str | None]:
        return {name: names for name, names in surface.modules.items() if name.partition(".")[0] != self._guide.package}

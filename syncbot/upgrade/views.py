"""One release of the engine as the fork would meet it: bare, or with patches applied."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from syncbot.engine.patches import with_patches
from syncbot.engine.surface import Surface
from syncbot.upgrade.endpoints import Endpoints
from syncbot.upgrade.guide import SourceGuide
from syncbot.upgrade.python_modules import PackageFiles, module_name
from syncbot.upgrade.tracing import Tracer


class ReleaseView:
    def __init__(self, surface: Surface, files: PackageFiles, guide: SourceGuide) -> None:
        self.surface, self.files, self.guide = surface, files, guide
        self.title = surface.title
        self.tracer = Tracer(files)
        self.endpoints = Endpoints(self.tracer, guide)

    def patched(self, patches: Iterable[str], texts: Mapping[str, str | None]) -> "ReleaseView":
        """`texts` has the files as those patches leave them."""
        if not texts:
            return self
        # A patch's new fields are matched with the config classes of its module, whose names may not be listed yet.
        parsed = filter(None, (self.files.parsed(module_name(path)) for path in texts))
        names: dict[str, str | None] = {each.name: " ".join(each.definitions) for each in parsed}
        surface = replace(self.surface, modules=self.surface.modules | names)
        return ReleaseView(with_patches(surface, patches), self.files.with_patched(texts), self.guide)

"""What is particular to one engine's source: where it is published, and where it declares its surface."""

from collections.abc import Sequence
from pathlib import Path

from syncbot.formats import documents
from syncbot.formats.documents import FORMAT_VERSION, Record

_FOLDER = "reading"


class SourceGuide(Record, kw_only=True):
    """Classes and tables are named without their modules, which move between releases."""

    version: int
    distribution: str = ""
    """Its name on the package index; by default the engine's."""
    package: str = ""
    """Its top-level Python package; by default the engine's name."""
    python: str | None = None
    """The version of Python to ask for a wheel for; by default syncbot's own."""
    images: list[str] = []
    """Globs for the last part of the names of the container images whose tags are its releases."""
    program: str = "server"
    """The program that this package starts."""
    argument_classes: list[str] = []
    """Classes whose fields are the program's, and whose methods add its flags. Without any, every flag counts."""
    parser_functions: list[str] = []
    """Functions beside those classes that add the flags which only the program's own command line has."""
    field_classes: dict[str, str] = {}
    """The config class of each field that is typed as a plain dict."""
    registries: dict[str, str] = {}
    """For a field, the dict or `Literal` that lists its values."""
    pluggable_fields: list[str] = []
    """Fields that are typed as a `Literal` or any text, and take other words only from a plugin."""
    extra_choices: dict[str, list[str]] = {}
    """For an enum, the words that are accepted beside its members."""
    opposite_switches: dict[str, tuple[str, str]] = {}
    """If a release has this class, each switch with one of the two prefixes has an opposite with the other."""
    sampling_class: str | None = None
    variable_table: str | None = None
    """The dict whose keys are the environment variables that it declares."""
    build_variables: list[str] = []
    """Globs for declared variables that only its build reads."""
    unserved_modules: list[str] = []
    """Globs for modules whose routes belong to other servers."""
    framework_routes: list[str] = []
    """Routes that other packages add to its server."""
    route_switches: dict[str, list[str]] = {}
    """For a flag, globs for the routes that are refused without it, in the releases that have the flag."""
    request_parts: dict[str, str] = {}
    """For a key of a request that is typed as a plain dict, a glob for the classes that read it."""
    replies: dict[str, list[str]] = {}
    """For a route, the classes of its replies."""
    remote_calls: dict[str, str] = {}
    """For a route that calls the `method` of its request with its `kwargs`, the dotted class that has the methods."""
    mixins: dict[str, str] = {}
    """For a glob of names of the fork's classes, the dotted class that the engine mixes them into."""
    mixin_settings: dict[str, str] = {}
    """The same for a field or flag, spelt with `_`, whose value is the dotted path of such a class."""


def load_guide(engine: str, folders: Sequence[Path]) -> SourceGuide:
    """An engine that has none is read as a plain package of its own name."""
    paths = (folder / _FOLDER / f"{engine}.yaml" for folder in folders)
    path = next((each for each in paths if each.is_file()), None)
    guide = documents.load(path, SourceGuide) if path else SourceGuide(version=FORMAT_VERSION)
    guide.distribution = guide.distribution or engine
    guide.package = guide.package or engine.replace("-", "_")
    return guide

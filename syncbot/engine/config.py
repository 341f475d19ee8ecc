"""The `engine:` section of a fork's config: which engine it runs on, and how it addresses it."""

import re

from syncbot.engine.surface import Surface
from syncbot.errors import InvalidValueError
from syncbot.formats.documents import Record
from syncbot.text.patterns import find_first


class PinConfig(Record, kw_only=True):
    """Where the fork names the release that it is built on."""

    path: str
    pattern: str
    """A regular expression whose one group is the release."""

    def __post_init__(self) -> None:
        _check_glob(self.path)
        if _compile(self.pattern).groups != 1:
            raise InvalidValueError(
                "the pattern needs exactly one group", "Put brackets around the part that is the release."
            )


class OverridesConfig(Record, kw_only=True):
    """A mapping of a program's fields inside the fork's own YAML files."""

    key: str
    beside: str
    """Another key of the same entry, which tells these overrides from those of something else."""


class ProgramConfig(Record, kw_only=True):
    """How the fork addresses one of the engine's programs."""

    flag_prefix: str | None = None
    """What replaces `--` when the fork's command line takes the program's flags."""
    commands: list[str] = []
    """What starts the program alone, with bare flags: an executable with its subcommand, or a module."""
    withheld: list[str] = []
    """Fields that the fork sets itself, so that it has no flag for them."""
    withheld_lists: list[str] = []
    """Names of the fork's Python list of those fields. When it is found, it replaces `withheld`."""
    overrides: list[OverridesConfig] = []
    holders: list[str] = []
    """Globs for `function.variable`: Python dicts and objects that hold the program's fields."""
    classes: list[str] = []
    """Python classes whose keyword arguments are the program's fields."""
    own_fields: list[str] = []
    """Keys among those fields that the fork takes out before the program sees them."""
    refused_fields: dict[str, str] = {}
    """Fields of the program that the fork does not take as an override or a keyword, each with what to set instead."""
    own_flags: list[str] = []
    """Flags under the prefix that the fork defines in a way that the audit cannot read."""
    address: str | None = None
    """A regular expression for the names of variables that hold the program's host or URL."""
    forwards_to: str | None = None
    """The program that gets the requests which this one does not answer."""
    forwarded_routes: list[str] = []
    """Routes that it mounts but only passes on, so that they work only where that program has them too."""

    def __post_init__(self) -> None:
        if self.flag_prefix is not None and not re.fullmatch(r"--\w[\w-]*-", self.flag_prefix):
            raise InvalidValueError(f"`{self.flag_prefix}` is no flag prefix", "Write it as in `--engine-`.")
        if self.address is not None:
            _compile(self.address)

    def is_named_by(self, address: str | None) -> bool:
        """Whether the text before a route says that the request goes to this program."""
        return bool(self.address and find_first(self.address, address or ""))


class BindingConfig(Record, kw_only=True):
    """For a fork on the runtime: how the audit knows a call to upstream's engine that no rule has bound to it."""

    source_root: str
    """The folder that holds the runtime's package."""
    upstream_modules: list[str] = []
    """The top-level packages of upstream's engine."""
    plain_clients: list[str] = []
    """Globs for the callables that send a request past the runtime."""
    request_fields: dict[str, list[str]] = {}
    """For each of these routes, the only fields that the runtime takes in a request."""


class EngineConfig(Record, kw_only=True):
    name: str
    """As in the names of the snapshots: `<name>-<release>.json`."""
    pin: PinConfig | None = None
    release: str | None = None
    """The release itself, for a fork whose files do not name one. It wins over `pin`."""
    patches: list[str] = []
    """Globs for the patches that the fork applies to the engine."""
    programs: dict[str, ProgramConfig] = {}
    variable_prefixes: list[str] = []
    """How the engine's environment variables start."""
    plugin_variable_prefixes: list[str] = []
    """Longer prefixes that belong to plugins, whose variables no snapshot holds."""
    upstream_routes: list[str] = []
    """Routes of upstream's engine, beyond those that the rules name."""
    upstream_headers: list[str] = []
    """Globs, in any case, for HTTP headers that only upstream's engine reads, beyond those that the rules replace."""
    request_helpers: list[str] = []
    """Functions whose first argument is a route of the engine."""
    binding: BindingConfig | None = None
    sampling_holders: list[str] = []
    """Globs for `function.variable`: Python dicts of sampling parameters."""
    sampling_key: str | None = None
    """The key of a request under which they are sent."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w.-]*", self.name):
            raise InvalidValueError(f"`{self.name}` is no engine name", "Use letters, digits, `.`, `_` and `-`.")
        for glob in self.patches:
            _check_glob(glob)
        for program in self.programs.values():
            if program.forwards_to not in (None, *self.programs):
                raise InvalidValueError(
                    f"`forwards_to: {program.forwards_to}` names no program", "Use a key of `programs`."
                )

    def served_routes(self, surface: Surface) -> dict[str, set[str]]:
        """The routes that work on each program, those that it passes on included."""
        mounted = {name: set(program.routes) for name, program in surface.programs.items()}
        return {
            name: (mounted[name] - set(program.forwarded_routes)) | mounted.get(program.forwards_to or "", set())
            for name, program in self.programs.items()
            if name in mounted
        }


def _check_glob(glob: str) -> None:
    if "**" in glob or not {"", ".", ".."}.isdisjoint(glob.split("/")):
        raise InvalidValueError(
            f"`{glob}` is no path in the fork", "Write it from the top folder, with a `*` for each level."
        )


def _compile(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise InvalidValueError(f"`{pattern}` is not a regular expression ({error})", "Correct it.") from None

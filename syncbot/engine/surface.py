"""The snapshot of one engine release, and its file format."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from syncbot.errors import SyncbotError

FileNamePart = Annotated[str, msgspec.Meta(pattern=r"^\w[\w.+!-]*$")]


class Setting(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What a flag or a config field accepts."""

    takes: Literal["nothing", "one", "optional", "many"] = "one"
    choices: tuple[str, ...] = ()
    any_case: bool = False
    extensible: bool = False
    """A plugin can add to the choices."""
    number: bool = False
    config: str | None = None
    """The config class that the value fills, as JSON or a mapping."""
    alias_of: str | None = None
    """The flag of which this is a short form."""
    negatable: bool = False
    """The flag has a `--no-` form."""
    standalone_only: bool = False
    """The flag is on the program's own command line, but a fork that embeds the parser does not get it."""
    patched_choices: tuple[str, ...] = ()
    """Further values that the fork's engine patches may have added. Never in a snapshot."""

    def allows(self, value: str) -> bool:
        if not self.choices or value in self.choices or value in self.patched_choices:
            return True
        return self.any_case and value.casefold() in {choice.casefold() for choice in self.choices}

    def with_choices(self, choices: tuple[str, ...]) -> "Setting":
        return msgspec.structs.replace(self, choices=choices)


class Program(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One of the engine's executables, such as its server or its router."""

    release: str
    flags: dict[str, Setting] = {}
    fields: dict[str, Setting] = {}
    routes: tuple[str, ...] = ()


class Surface(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Everything by which a fork can address one release of an engine."""

    version: Literal[1]
    engine: FileNamePart
    release: FileNamePart
    programs: dict[str, Program] = {}
    configs: dict[str, dict[str, Setting]] = {}
    """The fields of each config class."""
    variables: tuple[str, ...] = ()
    unread_variables: tuple[str, ...] = ()
    """Variables that the engine declares and never uses."""
    sampling_fields: tuple[str, ...] = ()
    modules: dict[str, str | None] = {}
    """The names that each module binds, joined by spaces; None where they are not known."""

    @property
    def title(self) -> str:
        return f"{self.engine} {self.release}"

    def names(self) -> set[str]:
        """Every flag, field, value, route, variable and module."""
        found = {*self.variables, *self.sampling_fields, *self.modules}
        tables = [*self.configs.values()]
        for program in self.programs.values():
            tables += [program.flags, program.fields]
            found.update(program.routes)
        for table in tables:
            found.update(table, *(setting.choices for setting in table.values()))
        return found


def read_surface(path: Path) -> Surface:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Surface)
    except (OSError, msgspec.DecodeError) as error:
        raise SyncbotError(
            f"cannot read this engine snapshot: {error}",
            "Record it again with `syncbot engine snapshot`, or delete it.",
            file=str(path),
        ) from error


def surface_bytes(surface: Surface) -> bytes:
    """Sorted JSON with one flag, field or module a line, so that two releases diff well."""
    return (_render(msgspec.to_builtins(surface), indent="") + "\n").encode()


def write_surface(surface: Surface, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(surface_bytes(surface))
    except OSError as error:
        raise SyncbotError(
            f"cannot write the snapshot: {error.strerror}", "Name a folder that you can write to.", file=str(path)
        ) from error


def _render(value: Any, indent: str) -> str:
    inner = indent + " "
    if isinstance(value, dict) and not _fits_a_line(value):
        entries = [f"{inner}{json.dumps(key)}: {_render(value[key], inner)}" for key in sorted(value)]
        return "{\n" + ",\n".join(entries) + f"\n{indent}}}"
    if isinstance(value, tuple) and value:
        return "[\n" + ",\n".join(inner + json.dumps(item) for item in value) + f"\n{indent}]"
    return json.dumps(value, sort_keys=True)


def _fits_a_line(mapping: dict[str, Any]) -> bool:
    is_flat = not any(isinstance(item, dict) for item in mapping.values())
    return is_flat and set(mapping) <= set(Setting.__struct_fields__)

"""A command line's flags, by the names under which they are written."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from syncbot.engine.surface import Setting


def field_of(flag: str) -> str:
    return flag.removeprefix("--").replace("-", "_")


@dataclass
class FlagTable:
    settings: dict[str, Setting] = field(default_factory=dict)
    withheld: set[str] = field(default_factory=set)
    """Flags of the engine that the fork keeps off its command line."""

    @classmethod
    def of(cls, flags: Mapping[str, Setting]) -> "FlagTable":
        table = cls()
        for name, setting in flags.items():
            table.add(name, setting)
        return table

    def add(self, name: str, setting: Setting) -> None:
        self.settings[name] = setting
        if setting.negatable and name.startswith("--"):
            self.settings[f"--no-{name.removeprefix('--')}"] = setting

    def embed(self, flags: Mapping[str, Setting], prefix: str, withheld: Collection[str]) -> None:
        """Adds a program's flags as a fork does that puts them on its own command line."""
        for bare, setting in flags.items():
            name = prefix + bare.lstrip("-")
            if setting.standalone_only or field_of(setting.alias_of or bare) in withheld:
                self.withheld.add(name)
            else:
                own = self.settings.get(name)
                self.add(name, replace(setting, patched_choices=own.choices) if own else setting)

    def spelling(self, bare: str, prefix: str) -> str:
        """A program's flag under a prefix. argparse puts `no-` before the prefix."""
        negated = f"--no-{prefix.removeprefix('--')}{bare.removeprefix('--no-')}"
        is_negation = bare.startswith("--no-") and negated in self.settings
        return negated if is_negation else prefix + bare.removeprefix("--")

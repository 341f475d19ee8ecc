"""What the rules know about names of upstream's engine, for suggestions."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase


@dataclass(frozen=True)
class Advice:
    target: str | None = None
    """The engine's name for the same thing."""
    remark: str = ""
    """What else has to change, or why there is no counterpart."""

    @property
    def is_certain(self) -> bool:
        """Whether putting the target in place of the name is all that it takes."""
        return self.target is not None and not self.remark


@dataclass(frozen=True)
class Hints:
    """Advice by the name that a plain word swap leaves in the fork."""

    flags: dict[str, Advice] = field(default_factory=dict)
    """By bare flag, as in `--batch-size`; targets are bare too."""
    fields: dict[str, Advice] = field(default_factory=dict)
    values: dict[str, Advice] = field(default_factory=dict)
    variables: dict[str, Advice] = field(default_factory=dict)
    routes: dict[str, Advice] = field(default_factory=dict)
    modules: dict[str, Advice] = field(default_factory=dict)

    def for_variable(self, name: str) -> Advice | None:
        """A rule may name variables with a `*`. The last rule that fits counts."""
        return next((self.variables[glob] for glob in reversed(self.variables) if fnmatchcase(name, glob)), None)

    def for_module(self, dotted: str) -> Advice | None:
        """The advice on the longest start of a dotted path."""
        while dotted and dotted not in self.modules:
            dotted = dotted.rpartition(".")[0]
        return self.modules.get(dotted)

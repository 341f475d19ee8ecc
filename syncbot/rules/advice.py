"""What the rules know about names of upstream's engine, for suggestions."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase


@dataclass(frozen=True)
class Advice:
    target: str | None = None
    """The engine's name for the same thing."""
    remark: str = ""
    """What else has to change, or why there is no counterpart."""

    @classmethod
    def of_renaming(cls, target: str | None, reason: str, review: bool) -> "Advice":
        """The reason is given only where the new name is not the whole answer."""
        return cls(target, remark_of(reason) if review or not target else "")

    @property
    def replacement(self) -> str | None:
        """The target, when putting it in place of the name is all that it takes."""
        return None if self.remark else self.target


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
    request_keys: dict[str, Advice] = field(default_factory=dict)
    """Keys at the top of a request's body."""
    upstream_names: list[str] = field(default_factory=list)
    """The words that the rules rename. Text that still has one speaks of upstream."""

    def names_upstream(self, text: str) -> bool:
        return any(name.casefold() in text.casefold() for name in self.upstream_names)

    def for_variable(self, name: str) -> Advice | None:
        """A rule may name variables with a `*`. The last rule that fits counts."""
        return next((self.variables[glob] for glob in reversed(self.variables) if fnmatchcase(name, glob)), None)

    def for_module(self, dotted: str) -> Advice | None:
        """The advice on the longest start of a dotted path."""
        while dotted and dotted not in self.modules:
            dotted = dotted.rpartition(".")[0]
        return self.modules.get(dotted)


def offer(known: dict[str, Advice], name: str, advice: Advice, is_an_exception: bool) -> None:
    """A later rule wins, unless it is an exception for some paths or places."""
    if name not in known or not is_an_exception:
        known[name] = advice


def remark_of(reason: str) -> str:
    """The first sentence of a rule's reason, as a clause. The rule itself has the rest."""
    sentence = " ".join(reason.split()).partition(". ")[0].removesuffix(".")
    return sentence[0].lower() + sentence[1:] if sentence.partition(" ")[0].istitle() else sentence

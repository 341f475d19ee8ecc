"""What is kept of one Python file. It depends on the content alone, so it can be cached."""

from collections.abc import Iterable
from typing import Literal

import msgspec

CALL = "()"
"""The step of a `Reference` that calls what the steps before it name."""


class Reference(msgspec.Struct, frozen=True, array_like=True, tag=True):
    """An expression traced back to a module: `self.run` in class `Job` is `("", ("Job", "()", "run"))`."""

    module: str
    """As imported, with leading dots when relative; empty for the file itself."""
    steps: tuple[str, ...] = ()

    def then(self, *steps: str) -> "Reference":
        return Reference(self.module, self.steps + steps)

    @property
    def dotted(self) -> str:
        joint = "." if self.module.strip(".") and self.steps else ""
        return self.module + joint + ".".join(self.steps)


class Function(msgspec.Struct, frozen=True, array_like=True, tag=True):
    name: str
    line: int
    positional: tuple[str, ...]
    keywords: tuple[str, ...]
    """Every parameter that can be passed by name."""
    required: tuple[str, ...]
    takes_args: bool = False
    takes_kwargs: bool = False
    forwards_kwargs: bool = False
    """Its `**kwargs` go to the same method of `super()`, and nowhere else."""
    kind: Literal["plain", "static", "class"] = "plain"
    wrapped: bool = False
    """A decorator may have changed the signature."""


class Class(msgspec.Struct, array_like=True, tag=True, eq=False):
    name: str
    line: int
    bases: list[Reference | None]
    members: dict[str, Function | Reference | None]
    """Methods and attributes; None where the value is unknown."""
    fields: list[str] | None
    """The fields of a dataclass."""
    wrapped: bool
    has_metaclass: bool
    last_line: int = 0


Binding = Function | Class | Reference | None


class Import(msgspec.Struct, frozen=True, array_like=True):
    """One module or name of an import statement."""

    module: str
    """With leading dots when relative."""
    name: str | None
    """None for `import module` and for `from module import *`."""
    line: int
    alias: str | None = None
    is_star: bool = False
    guarded: bool = False
    """Inside a `try` that survives its failure."""

    @property
    def dotted(self) -> str:
        return Reference(self.module, (self.name,) if self.name else ()).dotted

    @property
    def local_name(self) -> str:
        """The name that it binds: `a` for `import a.b`."""
        return "*" if self.is_star else self.alias or self.name or self.module.partition(".")[0]

    @property
    def target(self) -> Reference:
        """What that name stands for."""
        if self.name:
            return Reference(self.module, (self.name,))
        return Reference(self.module if self.alias or self.is_star else self.local_name)


class CallArguments(msgspec.Struct, frozen=True, array_like=True):
    positional: int
    keywords: dict[str, int]
    """The line of each."""
    unpacks: bool


class NameUse(msgspec.Struct, frozen=True, array_like=True):
    """A read or a call of something that could be traced."""

    target: Reference
    line: int
    arguments: CallArguments | None


class MethodCall(msgspec.Struct, frozen=True, array_like=True):
    """A call on a value of unknown type."""

    receiver: str
    """The last name in the receiver: `engines` for `self.engines[0]`."""
    method: str
    line: int
    arguments: CallArguments
    remote: bool


class ParserOption(msgspec.Struct, frozen=True, array_like=True):
    """An argparse option."""

    flags: tuple[str, ...]
    dest: str
    line: int


class Repeat(msgspec.Struct, frozen=True, array_like=True):
    kind: Literal["definition", "option", "key", "argument"]
    name: str
    line: int
    first_line: int


class DeletedRead(msgspec.Struct, frozen=True, array_like=True):
    name: str
    line: int
    deleted_at: int
    is_certain: bool
    """Every path to the read deletes the name."""


class ValueUses(msgspec.Struct, array_like=True):
    """The variables that a file sets. Python's are named `function.variable`, or `.variable` in no function."""

    unread: dict[str, int] = {}
    """The first line that sets each."""
    read: set[str] = set()
    parameters: set[str] = set()
    """Those of the unread that are parameters."""

    @classmethod
    def of(cls, variables: Iterable[tuple[str, int, bool]]) -> "ValueUses":
        uses = cls()
        for name, line, is_read in variables:
            if is_read:
                uses.read.add(name)
            else:
                uses.unread.setdefault(name, line)
        return uses


class ModuleSummary(msgspec.Struct, array_like=True, eq=False):
    readable: bool = True
    """False for a file that does not parse or is in conflict: it may define anything."""
    syntax_error: tuple[int | None, str] | None = None
    bindings: dict[str, Binding] = {}
    inner_classes: list[Class] = []
    """Those defined inside a function or another class."""
    star_imports: list[str] = []
    dynamic: bool = False
    """It makes names at run time, through `__getattr__`, `globals()` or `exec`."""
    imports: list[Import] = []
    uses: list[NameUse] = []
    method_calls: list[MethodCall] = []
    defined_names: set[str] = set()
    """Every function, class and class attribute, at any depth."""
    set_attributes: set[str] = set()
    """Attributes that it assigns or probes on any object, and keywords of the namespaces that it builds."""
    options: list[ParserOption] = []
    contributed_options: list[ParserOption] = []
    """Those that a function always adds to the parser that it is handed."""
    args_reads: dict[str, int] = {}
    """The first line that reads each `args.` attribute."""
    args_writes: set[str] = set()
    unbound: dict[str, int] = {}
    """The first line that reads each name which no scope binds."""
    unbound_exports: dict[str, int] = {}
    """The same for the names in `__all__`."""
    unbound_in_quotes: dict[str, int] = {}
    """The same for the names in quoted annotations."""
    repeats: list[Repeat] = []
    deleted_reads: list[DeletedRead] = []
    local_uses: ValueUses = msgspec.field(default_factory=ValueUses)

"""`syncbot ledger add`: the commands that the kinds of ledger define. They are imported only when one is wanted."""

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import typer
from typer.core import TyperGroup

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, show
from syncbot.commands.engine_help import with_help_for_this_fork
from syncbot.commands.help_text import with_plain_help
from syncbot.commands.options import ByOption, GapOption, ReasonOption
from syncbot.fork.repository import Fork
from syncbot.git.locks import exclusive

if TYPE_CHECKING:
    from syncbot.review.kind import LedgerKind, NewEntry

_SHARED_OPTIONS = {"reason": ReasonOption, "by": ByOption, "gap": GapOption}


def _command(kind: "LedgerKind[Any]", make: "Callable[..., NewEntry]") -> Callable[..., None]:
    """A command with the parameters of `make` after the first, and --repo and --format."""
    from syncbot.fork.state import ForkState
    from syncbot.review.adding import add

    def command(*, repo: RepoOption = HERE, output: FormatOption = Format.TEXT, **arguments: object) -> None:
        state = ForkState(Fork(repo))
        with exclusive(state.fork.git):
            new = make(state, **arguments)
            add(state, kind, new)
        ledger, name = kind.shape.FILE, getattr(new.entry, "id", "it")
        show({"ledger": ledger, "entry": new.entry}, output, lambda _: [f"Added {name} to {ledger}."])

    _, *own = inspect.signature(make).parameters.values()
    *common, _ = inspect.signature(command).parameters.values()
    own = [each.replace(annotation=_SHARED_OPTIONS.get(each.name, each.annotation)) for each in own]
    vars(command)["__signature__"] = inspect.Signature([*own, *common])
    command.__annotations__ = {}  # Typer would prefer these to the signature's, for a parameter of the same name
    return command


class _AddCommands(TyperGroup):
    def _load(self) -> None:
        from syncbot.review.kinds import KINDS

        if not self.commands:
            holder = typer.Typer(add_completion=False, rich_markup_mode=None)
            for kind in KINDS:
                for name, make in kind.add.items():
                    holder.command(name, help=inspect.getdoc(make))(_command(kind, make))
            self.commands = typer.main.get_group(holder).commands
            with_help_for_this_fork(with_plain_help(self))

    def list_commands(self, ctx: Any) -> list[str]:
        self._load()
        return super().list_commands(ctx)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        self._load()
        return super().get_command(ctx, cmd_name)


app = typer.Typer(cls=_AddCommands, help="Add an entry to a ledger.", no_args_is_help=True)

"""`syncbot schema`: JSON Schemas, for editors."""

from typing import Annotated

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, print_json
from syncbot.errors import SyncbotError
from syncbot.report.schemas import FORMATS, schema_of

app = typer.Typer()


@app.command()
def schema(
    name: Annotated[str, typer.Argument(help=f"One of {', '.join(FORMATS)}.")],
    repo: RepoOption = HERE,
    output: FormatOption = Format.JSON,
) -> None:
    """Print the JSON Schema of the config, of a rule file or of a ledger, so that an editor can complete it."""
    if name not in FORMATS:
        raise SyncbotError(f"there is no format `{name}`", f"Use one of {', '.join(FORMATS)}.")
    print_json(schema_of(name))

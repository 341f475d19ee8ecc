"""`syncbot schema`: JSON Schemas, for editors."""

from typing import Annotated

import typer

from syncbot.commands.common import HERE, Format, FormatOption, RepoOption, print_json
from syncbot.errors import SyncbotError

app = typer.Typer()


@app.command()
def schema(
    name: Annotated[str, typer.Argument(help="Give `config`, `rules`, or the name of a ledger, such as `gaps`.")],
    repo: RepoOption = HERE,
    output: FormatOption = Format.JSON,
) -> None:
    """Print the JSON Schema of a file that people edit. An editor can then complete and check the file."""
    from syncbot.report.schemas import FORMATS, schema_of

    if name not in FORMATS:
        raise SyncbotError(f"there is no format `{name}`", f"Use one of {', '.join(FORMATS)}.")
    print_json(schema_of(name))

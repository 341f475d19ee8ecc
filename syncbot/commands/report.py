"""`syncbot report`: what is written for people to read."""

import typer

from syncbot.commands import report_page, report_pr

app = typer.Typer(help="Write reports for people.", no_args_is_help=True)
app.command()(report_pr.pr)
app.command()(report_page.page)

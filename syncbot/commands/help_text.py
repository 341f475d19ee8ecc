"""Tidies what Typer prints for --help."""

import re
from functools import partial
from typing import Any


def with_plain_help(command: Any) -> Any:
    """A group lists each command by its whole first sentence, and a parameter is shown as a user types it."""
    command.short_help = re.split(r"(?<=\.)\s", command.help)[0]
    for parameter in command.params:
        if parameter.param_type_name == "argument":
            parameter.metavar = parameter.metavar or parameter.name.upper()
        parameter.get_help_record = partial(_help_record, parameter)
    for inner in getattr(command, "commands", {}).values():
        with_plain_help(inner)
    return command


def _help_record(parameter: Any, context: Any) -> tuple[str, str] | None:
    """Typer adds Python's types, such as `<list[str]>`. Only a list of choices tells a user anything."""
    record = type(parameter).get_help_record(parameter, context)
    if record is None:
        return None
    shown = re.sub(r"list\[(.*)\]", r"\1", record[0])
    if parameter.param_type_name == "argument":
        choices = re.search(r" <.*\|.*>", shown)
        shown = parameter.metavar + "..." * (parameter.nargs != 1) + (choices[0] if choices else "")
    return shown, record[1]

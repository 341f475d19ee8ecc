import re
import shlex

import typer

from syncbot import cli
from tests.repos import Repo


def test_init_offers_a_guide_whose_commands_exist(pair, tmp_path):
    upstream, _ = pair
    upstream.git("clone", "--quiet", ".", tmp_path / "new")
    fork = Repo(tmp_path / "new")
    assert "syncbot guide >> AGENTS.md" in fork.syncbot("init", "--upstream", upstream.root).out

    commands = re.findall(r"`syncbot ([^`]+)`", fork.syncbot("guide").out)

    assert len(commands) > 5
    for words in map(shlex.split, commands):
        command = typer.main.get_command(cli.app)
        while hasattr(command, "list_commands"):
            command = command.get_command(typer.Context(command), words.pop(0))
        command.make_parser(typer.Context(command)).parse_args(words)

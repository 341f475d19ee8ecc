"""The manual is true: its references are current, its commands exist, its examples hold and its links work."""

import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from syncbot import cli
from syncbot.rulecheck.examples import check_examples
from syncbot.rules.packs import pack_files
from syncbot.rules.ruleset import RuleSet
from syncbot.text.markdown import headings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, *languages):
    return re.findall(rf"(?ms)^```(?:{'|'.join(languages)})\n(.*?)^```", page.read_text())


def test_generated_files_are_current():
    generated = runpy.run_path(ROOT / "scripts/generate.py")["generated"]()

    stale = [path.name for path, text in generated.items() if not path.exists() or path.read_text() != text]

    assert stale == [], "run scripts/generate.py"


def test_the_weekly_sync_runs_as_written(tmp_path):
    script = "".join(blocks(ROOT / "docs/sync.md", "sh"))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True)

    assert done.returncode == 0, done.stderr
    assert b"error:" not in done.stderr
    assert "Draft tokens ahead" in (tmp_path / "week/fork/pull-request.md").read_text()


@each_page
def test_each_command_is_one_that_the_command_line_takes(page):
    text = "".join(blocks(page, "sh", "console", "bash")).replace("\\\n", " ")
    for line in re.findall(r"(?m)^(?:\$ )?syncbot (.*?)(?: [|>].*)?$", text):
        command, words = typer.main.get_command(cli.app), shlex.split(line, comments=True)
        while hasattr(command, "list_commands") and words and not words[0].startswith("-"):
            command = command.get_command(typer.Context(command), words.pop(0))
            assert command is not None, line
        command.make_parser(typer.Context(command)).parse_args(words)


def test_the_example_rules_pass_their_own_examples():
    examples = {f"{number}.yaml": text.encode() for number, text in enumerate(blocks(ROOT / "docs/rules.md", "yaml"))}

    problems = check_examples(RuleSet(pack_files(["sglang-vllm"]) | examples))

    assert (len(examples), problems) == (2, [])


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text())
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        file = page.parent / target if target else page
        assert file.exists(), target
        titles = headings(file.read_text()) if anchor else ()
        assert not anchor or anchor in {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for *_, title in titles}

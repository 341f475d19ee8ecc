"""The manual is true: its references are current, its commands exist, its examples hold and its links work."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
import typer

from syncbot import cli
from syncbot.rulecheck.examples import check_examples
from syncbot.rules.packs import pack_files
from syncbot.rules.ruleset import RuleSet
from syncbot.text.markdown import headings
from tests.worked_examples import is_shown, read_steps, run_steps

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MANUAL = [page for page in PAGES if page.parent.name == "docs" and page.name != "architecture.md"]
# The benchmarks need real clones. The runtime's example needs vLLM, so tests/runtime/engine runs it.
EXAMPLE_PAGES = [page for page in MANUAL if page.name not in ("benchmarks.md", "gpu-check.md", "runtime.md")]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, *languages):
    return re.findall(rf"(?ms)^```(?:{'|'.join(languages)})\n(.*?)^```", page.read_text())


def prose_of(page):
    return re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text())


def test_generated_files_are_current():
    generated = runpy.run_path(ROOT / "scripts/generate.py")["generated"]()

    stale = [path.name for path, text in generated.items() if not path.exists() or path.read_text() != text]

    assert stale == [], "run scripts/generate.py"


@pytest.mark.parametrize("page", EXAMPLE_PAGES, ids=lambda page: page.name)
def test_the_worked_example_runs_as_shown(page, tmp_path):
    steps = [step for block in blocks(page, "console") for step in read_steps(block)]

    results = run_steps(steps, tmp_path)

    assert any(step.shown for step in steps)
    for step, (status, printed) in zip(steps, results, strict=True):
        assert status == step.status, f"$ {step.command}\n{printed}"
        assert not step.shown or is_shown(printed, step.shown), f"$ {step.command}\n{printed}"


@pytest.mark.parametrize(
    ("shown", "fits"),
    [
        ("At 1234567ab on 2001-02-03:\n2 files\nDone.\n", True),
        ("...\n2 files\n...\n", True),
        ("At ...\n...\n", True),
        ("...\n3 files\n...\n", False),
        ("...\nfiles\n...\n", False),
        ("2 files\nDone.\n", False),
        ("At ...\nDone.\n", False),
        ("...\nDone.\n2 files\n", False),
    ],
)
def test_shown_output_may_differ_only_in_ids_dates_and_marked_cuts(shown, fits):
    assert is_shown("At abcdef012 on 2026-12-25:\n2 files\nDone.\n", shown) == fits


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_the_manual_links_to_the_glossary_and_uses_its_words(page):
    assert page.name == "glossary.md" or "](glossary.md" in page.read_text()
    assert re.findall(r"(?i)\b(?:held|carried|holds? (?:\w+ ){0,3}(?:against|back))\b", prose_of(page)) == []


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

    assert (len(examples), problems) == (4, [])


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        file = page.parent / target if target else page
        assert file.exists(), target
        titles = headings(file.read_text()) if anchor else ()
        assert not anchor or anchor in {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for *_, title in titles}

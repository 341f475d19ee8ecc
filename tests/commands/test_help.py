"""`--help` is written in whole sentences."""

import re
import subprocess
import sys

import pytest
import typer

from syncbot import cli
from tests.repos import syncbot

# A fragment starts with a noun or a question word. A sentence of help starts with a verb, or with its condition.
FRAGMENT = re.compile(r"(?:An?|The|Its|Only|Where|When|Why|Who|How|What|For|In|One|Another|By|Files|Patterns)\b")
HAS_A_VERB = re.compile(r"\b(?:is|are|must|can|may|lists?|has)\b")
PRIVATE_WORDS = re.compile(r"\b(?:hold|held|carr(?:y|ies|ied))\b", re.IGNORECASE)


def commands(command, words=()):
    yield words, command
    context = typer.Context(command)
    for name in command.list_commands(context) if hasattr(command, "list_commands") else ():
        yield from commands(command.get_command(context, name), (*words, name))


COMMANDS = dict(commands(typer.main.get_command(cli.app)))


def is_in_sentences(text):
    is_fragment = FRAGMENT.match(text) and not HAS_A_VERB.search(text)
    return re.fullmatch(r"[A-Z`].*\.", text) is not None and len(text.split()) > 2 and not is_fragment


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_every_line_of_help_is_a_whole_sentence(words, tmp_path, monkeypatch):
    command = COMMANDS[words]
    texts = [command.help, *(parameter.help for parameter in command.params), *(() if words else cli.VERBS.values())]
    texts = [" ".join((text or "").split()) for text in texts]
    monkeypatch.setenv("COLUMNS", "60")

    assert [text for text in texts if not is_in_sentences(text) or PRIVATE_WORDS.search(text)] == []
    shown = syncbot(*words, "--help", cwd=tmp_path).out
    assert not re.search(r"(?m)[a-z,]\.\.\.$", shown)
    assert re.findall(r"<\w[^|>]*>", shown) == []


WITH_A_REASON = [words for words, it in COMMANDS.items() if any("--reason" in each.opts for each in it.params)]


@pytest.mark.parametrize("words", WITH_A_REASON, ids=" ".join)
def test_the_word_that_help_has_for_a_reason_is_no_reason(words, tmp_path):
    run = syncbot(*words, "--reason", "TEXT", cwd=tmp_path)

    assert run.status == 2 and "`TEXT` only stands for the reason" in run.err


def test_the_top_help_loads_no_verb():
    loaded = subprocess.run([sys.executable, "-X", "importtime", "-m", "syncbot", "--help"], capture_output=True).stderr

    assert b"syncbot.cli" in loaded and b"syncbot.fork" not in loaded

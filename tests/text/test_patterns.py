"""A pattern that would run for ever ends in an error that says where it is written."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from syncbot.engine.config import ProgramConfig
from syncbot.errors import SyncbotError
from syncbot.system.parallel import parallel_map
from syncbot.text import patterns
from tests.repos import adopt
from tests.translate.helpers import custom

ENDLESS, BAIT = "(x|xx)+$", "x" * 90 + "!\n"


@pytest.fixture(autouse=True)
def short_limit(monkeypatch):
    monkeypatch.setattr(patterns, "LIMIT_SECONDS", 0.1)


def directly(function):
    function(0)


def in_a_thread(function):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(function, 0).result()


def in_workers(function):
    list(parallel_map(function, [0, 1], are_long=True))


@pytest.mark.parametrize("run", [directly, in_a_thread, in_workers])
@pytest.mark.parametrize("kind", ["protect", "text, to: y"])
def test_the_error_names_the_rule_and_its_line(run, kind):
    translator = custom("kind: name, from: oak, to: elm", f"kind: {kind}, pattern: '{ENDLESS}'")

    with pytest.raises(SyncbotError, match="`pattern` of the rule `r1` took more than") as caught:
        run(lambda _: translator.translate("a.txt", BAIT.encode()))

    assert (caught.value.file, caught.value.line) == ("rules.yaml", 4)


@pytest.mark.parametrize(
    ("key", "rule", "text"),
    [
        ("near", f"kind: route, from: /go, to: /run, near: '{ENDLESS}'", f"curl $HOST/go {BAIT}"),
        (
            "when",
            f"kind: flag, from: --a, attributes: {{--a: --b}}, cases: [{{when: {{--a: '{ENDLESS}'}}}}]",
            f"print(args.a, '{'x' * 90}y')\n",
        ),
    ],
    ids=["near", "when"],
)
def test_a_pattern_that_only_chooses_places_has_the_limit_too(key, rule, text):
    with pytest.raises(SyncbotError, match=f"`{key}` of the rule `r0` took more than"):
        custom(rule).translate("a.py", text.encode())


def test_a_slow_address_is_stopped():
    with pytest.raises(SyncbotError, match="took more than"):
        ProgramConfig(address=ENDLESS).is_named_by(BAIT)


def test_the_error_names_the_key_of_the_config_and_its_line(tmp_path):
    _, fork = adopt(tmp_path, {"a.txt": BAIT}, {"a.txt": BAIT})
    config = fork.read(".syncbot/config.yaml") + f"audit: {{idioms: [{{pattern: '{ENDLESS}', reason: r}}]}}\n"
    fork.commit({".syncbot/config.yaml": config})

    run = fork.syncbot("audit", "whole-tree")

    assert run.status == 2
    assert f"config.yaml:{len(config.splitlines())}: `audit.idioms.pattern` took more than" in run.err


def test_a_slow_section_stops_the_merge_and_changes_nothing(tmp_path):
    rule = f"{{id: ours, kind: own, reason: r, scope: a.txt, sections: [{{start: '{ENDLESS}'}}]}}"
    upstream, fork = adopt(tmp_path, {"a.txt": BAIT}, {"a.txt": BAIT}, rules=f"version: 1\nrules:\n  - {rule}\n")
    upstream.commit({"a.txt": BAIT + "more\n"})

    run = fork.syncbot("merge")

    assert (run.status, fork.read("a.txt")) == (2, BAIT)
    assert "local.yaml:3: `start` of the rule `ours`" in run.err


@pytest.mark.parametrize("pattern", ["job_{i}", "b{e}", "o{1,2}", r"\{i\}", "[{]i", r"\N{LOW LINE}", "_{}"])
def test_braces_mean_what_they_do_in_re(pattern):
    text = "job_{i} job_7 job b{e} job_{}"

    assert [match[0] for match in patterns.find_all(pattern, text)] == re.findall(pattern, text)

"""A fork that has no engine is shown no word about one."""

import io
import re
import shlex
import sys

import pytest
import yaml

from syncbot.audit.checks import ENGINE_FINDINGS
from tests.ci.test_pipelines import assert_fits_schema
from tests.commands.test_help import COMMANDS
from tests.ported_fork import ledger, ported
from tests.repos import Repo, adopt, syncbot

ENGINE_WORDS = re.compile(r"(?i)engine|vllm|sglang|slime|vime|gpu|cuda|runtime|rollout|surface|\bpatches\b|\bpinned\b")
ABOUT_ENGINES = {
    ("runtime",),
    ("runtime", "adopt"),
    ("engine",),
    ("engine", "snapshot"),
    ("engine", "upgrade"),
    ("audit", "patches"),
    ("ledger", "add", "patch"),
}
RULES = """\
version: 1
rules:
  - {id: blog, kind: exclude, reason: Not ours., scope: /blog/}
  - {id: readme, kind: own, reason: Our own words., scope: /README.md}
"""
BASE = {
    "acme/clock.py": "TIMEOUT = 1\n",
    "acme/tools.py": "import os\n\n\ndef home():\n    return os.environ['ACME_HOME']\n",
    "tests/test_clock.py": "def test_it():\n    pass\n",
    "blog/one.md": "One.\n",
    "README.md": "acme\n",
    "fix.patch": "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n",
}
OURS = {path.replace("acme", "zenith"): text for path, text in BASE.items() if "blog" not in path} | {
    "zenith/clock.py": "TIMEOUT = 5\n",
    "zenith/tools.py": "import acme\n\n\ndef home():\n    return acme.HOME\n",
    "run.sh": "export ZENITH_HOME=/srv\n",
}
BEFORE_THE_MERGE = """
    status
    merge --dry-run --verbose
    translate main --out ../mirror --all
    rules check
    rules learn
    audit checks
    divergence list --verbose
    divergence restore --dry-run
    divergence export zenith/clock.py --onto main~2
    divergence rules
    ledger add gap 'Tell the time' --id time --test tests/test_other.py
    ledger add overlay run.sh --reason Ours.
    ledger add test tests/test_clock.py --suite nightly
    ledger add override tests/test_clock.py --env SLOW=1 --suite nightly --reason Slow.
    ci matrix --for github
    ci matrix --for buildkite
    ci schedule
    report pr
"""
DURING_THE_MERGE = """
    merge
    status
    explain zenith/clock.py:1
    explain README.md
    report pr
    ! merge
    merge --continue
"""
AFTER_THE_MERGE = """
    merge --continue
    status
    rules replay
    audit whole-tree --notes --classes
    audit whole-tree --format sarif
    audit whole-tree --format github
    audit whole-tree --fix --dry-run
    audit prs
    verify
    ledger check
    ledger review
    ledger review --interactive
    ! ledger decide 1 nonesuch --reason Why.
    ! ledger decide nonesuch ported --reason Why.
    ! ledger add nonesuch
    ! audit nonesuch
    ! audit accept --check nonesuch --all --reason Why.
    ! nonesuch
    ledger decide 1 excluded --reason Why.
    ledger decide time partial --reason Why.
    ledger decide blog accepted --reason Why.
    audit accept --all --reason Why.
    audit accept-divergence --all --reason Why.
    audit prune
    report pr
"""


def engine_lines(text):
    return [line for line in text.splitlines() if ENGINE_WORDS.search(line)]


@pytest.fixture
def folder(tmp_path_factory):
    """The usual folder is named after the test, and paths are printed."""
    return tmp_path_factory.mktemp("plain")


@pytest.fixture
def fork(folder):
    return adopt(folder, BASE, OURS, "--rename", "acme=zenith", rules=RULES)[1]


def shown_by(fork, script):
    """Each line is a command. One that starts with `!` must be refused, and no other."""
    for line in map(str.strip, script.strip().splitlines()):
        run = fork.syncbot(*shlex.split(line.removeprefix("!")))
        assert (run.status == 2) == line.startswith("!"), (line, run.out, run.err)
        yield run.out + run.err


def test_from_init_to_the_report_nothing_is_said_or_written_about_engines(folder, monkeypatch):
    upstream, fork = Repo(folder / "upstream"), Repo(folder / "fork")
    upstream.commit(BASE)
    fork.commit(OURS)
    upstream.commit({"acme/clock.py": "TIMEOUT = 2\n"}, "Wait longer (#1)")
    upstream.commit({"blog/two.md": "Two.\n", "README.md": "acme!\n", "fix.patch": None}, "Write more (#2)")
    monkeypatch.setattr(sys, "stdin", io.StringIO("skip\n" * 20))

    shown = list(shown_by(fork, "init --upstream ../upstream --rename acme=zenith"))
    config = fork.read(".syncbot/config.yaml") + "  url: https://localhost/acme\n"
    fork.commit({".syncbot/rules/ours.yaml": RULES, ".syncbot/config.yaml": config})
    ledger(fork, "ci", suites=[{"name": "nightly", "gate": "manual"}])
    shown += shown_by(fork, BEFORE_THE_MERGE)
    fork.commit()
    shown += shown_by(fork, DURING_THE_MERGE)
    fork.git("checkout", "HEAD", "--", "zenith/clock.py")
    shown += shown_by(fork, AFTER_THE_MERGE)

    written = [path for top in (".syncbot", ".github", ".buildkite") for path in (fork.root / top).rglob("*")]
    written.append(fork.root / ".git/syncbot/last-merge.txt")
    shown += [f"{path.name}\n{path.read_text()}" for path in written if path.is_file()]
    text = "\n".join([*shown, fork.git("log", "--format=%B")])
    reached = ("swallowed-file", "leftover-name", "natively-equivalent", "| time | Tell the time |", "Run nightly?")
    assert [part for part in reached if part not in text] == []
    assert engine_lines(text) == []


def test_no_help_speaks_of_engines_but_that_of_their_own_commands(fork):
    helps = {words: fork.syncbot(*words, "--help") for words in COMMANDS}

    assert {run.status for run in helps.values()} == {0}
    assert {words for words, run in helps.items() if engine_lines(run.out)} == ABOUT_ENGINES
    assert "--python" in helps["engine", "snapshot"].out and "--engine-pr" in helps["ledger", "add", "patch"].out


def test_help_goes_by_the_fork_that_it_is_asked_in_or_about(fork, folder):
    with_engine = ported(folder / "other", BASE)[1]

    def offers_gpus(*options, cwd):
        return "--gpus" in syncbot("ledger", "add", "test", *options, "--help", cwd=cwd).out

    assert not offers_gpus(cwd=fork.root / "zenith")
    assert not offers_gpus("--repo", fork.root, cwd=folder) and not offers_gpus(f"--repo={fork.root}", cwd=folder)
    assert offers_gpus(cwd=folder) and offers_gpus(cwd=with_engine.root)
    assert "engine" in with_engine.syncbot("--help").out
    assert all(name in with_engine.syncbot("audit", "checks").out for name in ENGINE_FINDINGS)
    fork.write({".syncbot/config.yaml": "]["})
    assert offers_gpus(cwd=fork.root)


def test_what_is_not_offered_still_works_and_is_then_shown(fork, folder):
    Repo(folder / "upstream").commit({"acme/clock.py": "TIMEOUT = 2\n"}, "Wait longer (#1)")
    script = """
        ledger decide 1 engine-specific --reason Why.
        ledger add gap Time --engine-pr 7 --path clock.py
        ledger add test tests/test_clock.py --suite large --gpus 2
        audit patches
        report pr
        ci matrix --for github --suite tests --out -
    """

    *_, report, pipeline = shown_by(fork, script)

    assert "| Engine PRs |" in report and "engine specific" in report
    assert "NUM_GPUS" in pipeline
    assert fork.syncbot("audit", "checks", "--format", "json").json["checks"].keys() >= ENGINE_FINDINGS


@pytest.mark.parametrize("service", ["github", "buildkite"])
def test_a_pipeline_that_counts_gpus_stays_current(fork, service):
    config = fork.read(".syncbot/config.yaml")
    fork.write({".syncbot/config.yaml": config + yaml.safe_dump({"audit": {"engine_words": ["motor"]}})})
    assert "NUM_GPUS" in fork.syncbot("ci", "matrix", "--for", service, "--format", "json").json["pipeline"]
    fork.write({".syncbot/config.yaml": config})

    assert fork.syncbot("ci", "matrix", "--for", service, "--check").status == 0


@pytest.mark.parametrize("service", ["github", "buildkite"])
def test_a_pipeline_without_gpus_fits_its_schema(fork, folder, service):
    assert fork.syncbot("ci", "matrix", "--for", service, "--out", folder / "pipeline.yml").status == 0

    assert_fits_schema(service, folder / "pipeline.yml")

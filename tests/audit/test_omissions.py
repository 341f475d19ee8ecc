from textwrap import dedent

import pytest

from syncbot.audit.checks import missing_files, omissions
from syncbot.fork.audit_config import AuditConfig
from tests.audit.helpers import run

SETTINGS = AuditConfig(engine_words=["turbo"])
CODE = dedent(
    """
    import subprocess

    RETRIES = 3

    def launch(command, timeout=5, extra_metrics=None):
        child = subprocess.Popen(command, start_new_session=True)
        register_signal_handlers(child)
        return child.wait(timeout)

    class Updater:
        interval: int = 10

        def pop_metrics(self):
            metrics, self.collected = self.collected, {}
            return dict(sorted(metrics.items()))

        def send(self, weights):
            turbo_client.push(weights, blocking=True)
            return len(weights)

    def add_options(parser):
        parser.add_argument("--top-k", type=int)
        parser.add_argument("--seed", default=1)
    """
)
POP_METRICS = CODE[CODE.index("    def pop_metrics") : CODE.index("    def send")]
SCRIPT = "ARGS=(\n  --lr 1e-6\n  --use-kl-loss\n  --turbo-pages 4\n)\nexport UNBUFFERED=1\ntrain ${ARGS[@]}\n"
PAGE = "# Guide\n\nIntro text.\n\n## Quantized checkpoints\n\nDownload `Org/Model-FP8` and point the trainer at it.\n"


def omitted(path, upstream, fork, **others):
    findings = run(omissions, {path: fork, **others}, {path: upstream}, settings=SETTINGS)
    return [finding for finding in findings if finding.severity != "note"]


@pytest.mark.parametrize(
    ("path", "upstream", "old", "new", "check", "named"),
    [
        ("a.py", CODE, POP_METRICS, "", "omitted-definition", "Updater.pop_metrics"),
        ("a.py", CODE, "RETRIES = 3\n", "", "omitted-definition", "RETRIES"),
        ("a.py", CODE, "    interval: int = 10\n", "", "omitted-definition", "Updater.interval"),
        ("a.py", CODE, ", extra_metrics=None", "", "omitted-argument", "extra_metrics"),
        ("a.py", CODE, '    parser.add_argument("--top-k", type=int)\n', "", "omitted-option", "--top-k"),
        ("a.py", CODE, "    register_signal_handlers(child)\n", "", "omitted-lines", "register_signal_handlers"),
        ("a.py", CODE, ", start_new_session=True", "", "omitted-lines", "start_new_session"),
        ("a.py", CODE, "default=1", "default=2", "changed-value", "`default` is 2, where upstream has 1"),
        ("a.py", CODE, "int = 10", "int = 20", "changed-value", "`interval` is 20"),
        ("a.sh", SCRIPT, "  --use-kl-loss\n", "", "omitted-option", "--use-kl-loss"),
        ("a.sh", SCRIPT, "  --use-kl-loss\n", "  # --use-kl-loss\n", "omitted-option", "--use-kl-loss"),
        ("a.sh", SCRIPT, "1e-6", "1e-5", "changed-value", "--lr"),
        ("a.md", PAGE, PAGE[PAGE.index("## Q") :], "", "omitted-section", "Org/Model-FP8"),
        ("a.toml", "[a]\nx = 1\n[a.lint]\ny = 2\n", "[a.lint]\n", "", "omitted-section", "[a.lint]"),
        ("requirements.txt", "numpy\nxxhash>=3\n", "xxhash>=3\n", "", "omitted-dependency", "xxhash"),
        ("requirements.txt", "numpy\nxxhash>=3\n", ">=3", ">=2", "changed-value", "xxhash"),
    ],
)
def test_reports_what_the_fork_lacks(path, upstream, old, new, check, named):
    [finding] = omitted(path, upstream, upstream.replace(old, new))
    assert finding.check == check
    assert named in finding.message


@pytest.mark.parametrize(
    ("path", "upstream", "old", "new"),
    [
        ("a.py", CODE, "(command, start_new_session=True)", "(\n        command,\n        start_new_session=True,\n)"),
        ("a.py", CODE, "def pop_metrics", "def take_metrics"),
        ("a.py", CODE, "extra_metrics", "more_metrics"),
        ("a.py", CODE, "RETRIES = 3", "from limits import RETRIES"),
        ("a.py", CODE, "turbo_client.push(weights, blocking=True)", "http.post('/update', weights)"),
        ("a.py", CODE, "        turbo_client.push(weights, blocking=True)\n", ""),
        ("a.py", CODE, "RETRIES = 3", "RETRIES = 3\nOF_OUR_OWN = 4"),
        ("a.py", "# One remark.\n" + CODE, "# One remark.\n", ""),
        ("a.sh", SCRIPT, "  --turbo-pages 4\n", ""),
        ("a.sh", SCRIPT, "  --lr 1e-6\n  --use-kl-loss\n", "  --use-kl-loss --lr 0.000001\n"),
        ("a.md", PAGE, "## Quantized checkpoints", "## Low precision"),
        ("requirements.txt", "numpy\nxxhash\n", "numpy\nxxhash\n", "xxhash\nnumpy\n"),
    ],
)
def test_moving_reformatting_and_rewriting_for_the_engine_are_no_omissions(path, upstream, old, new):
    assert old in upstream
    assert omitted(path, upstream, upstream.replace(old, new)) == []


IMPORTED = "from errors import (\n    Busy,\n    Late,\n    Lost,\n)\n"
EXAMPLE = "```bash\n# Decode ahead (FAST)\nserve --ahead\n--b 1\n--c 2\n```\n"
NOTEBOOK = (
    '{\n "cells": [\n  {\n   "outputs": [\n    "score: 0.5,"\n   ],\n   "source": [\n    "run(k=2)"\n   ]\n  }\n ]\n}\n'
)


@pytest.mark.parametrize(
    ("path", "upstream", "same", "other"),
    [
        ("a.py", "import os\nkill(os.getpid())\n", "from os import getpid\nkill(getpid())\n", "kill(getpid())\n"),
        ("a.py", "Key = Union[int, str]\n", "Key = int | str\n", "Key = int\n"),
        ("a.py", 'def f(a: "pkg.Pool"): g(k="A")\n', 'def f(a: "Pool"): g(k="A")\n', 'def f(a: "Pool"): g(k="B")\n'),
        ("a.md", "It now does not retry.\n", "It does not retry.\n", "It now does retry.\n"),
        ("a.md", "See [it](a.py#L30) and `b`.\n", "See [it](a.py) and `b`.\n", "See [it](a.py#L30) and.\n"),
        ("a.md", "See <https://a.example/old/b>.\n", "See <https://a.example/b>.\n", "See b.\n"),
        ("a.md", EXAMPLE, EXAMPLE.replace(" (FAST)", ""), EXAMPLE.replace(" --ahead", "")),
        (
            "a.md",
            f"# Speed\n\nThere are quite a few ways in which one could make all of it run in less time.\n\n{EXAMPLE}",
            f"# Tempo\n\nSo geht es schneller.\n\n{EXAMPLE}",
            "# Tempo\n\nKauft Rechner.\n",
        ),
        ("a.ipynb", NOTEBOOK, NOTEBOOK.replace("0.5", "0.6"), NOTEBOOK.replace("k=2", "k=3")),
    ],
)
def test_another_way_to_say_the_same_is_no_omission(path, upstream, same, other):
    assert omitted(path, upstream, same) == []
    assert omitted(path, upstream, other)


def test_a_name_in_a_long_import_is_only_missed_in_a_packages_interface():
    fork = IMPORTED.replace("    Late,\n", "")
    assert omitted("pkg/a.py", IMPORTED, fork) == []
    assert [each.subject for each in omitted("pkg/__init__.py", IMPORTED, fork)] == ["Late,"]


def test_code_that_moved_to_another_file_is_no_omission():
    assert omitted("a.py", CODE, CODE.replace(POP_METRICS, ""), **{"mixin.py": f"class Mixin:\n{POP_METRICS}"}) == []


def test_an_option_of_the_project_that_got_lost_in_an_engine_rewrite_is_reported():
    upstream = "def ask(args):\n    body = turbo.request(\n        top_k=args.top_k,\n    )\n"
    [finding] = omitted("ask.py", upstream, "def ask(args):\n    body = turbo.Params()\n", **{"cli.py": CODE})
    assert "top_k" in finding.message


def test_a_fork_that_equals_its_mirror_has_no_omissions():
    files = {"a.py": CODE, "a.sh": SCRIPT, "a.md": PAGE}
    assert run(omissions, files, files) + run(missing_files, files, files) == []


def test_a_missing_file_is_a_warning_and_a_moved_one_a_note():
    findings = run(missing_files, {"new/a.py": CODE + "x = 1\n"}, {"old/a.py": CODE, "run.sh": SCRIPT})
    assert [(finding.path, finding.severity) for finding in findings] == [("old/a.py", "note"), ("run.sh", "warning")]

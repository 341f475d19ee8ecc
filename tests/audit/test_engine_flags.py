import pytest

from syncbot.audit.checks import engine_flags
from syncbot.rules.advice import Advice, Hints
from tests.audit.engines import audit, found
from tests.audit.helpers import run
from tests.engine.motor import patch


def flags(path, text, others=None, **options):
    return audit(engine_flags, {path: text, **(others or {})}, **options)


@pytest.mark.parametrize(
    ("path", "text", "severity"),
    [
        ("run.sh", "ARGS=(\n  --motor-pool-size 4\n)\n", "error"),
        ("run.sh", "train \\\n  --motor-pool-size=4\n", "error"),
        ("run.sh", "ARGS=(\n  # --motor-pool-size 4\n)\n", "warning"),
        ("job.py", 'args = (\n    "--motor-pool-size 4 "\n)\n', "error"),
        ("job.py", 'args = [\n    "--motor-pool-size", "4"]\n', "error"),
        ("job.py", 'def f():\n    """Reads --motor-pool-size."""\n', "warning"),
        ("job.py", 'x = 1\nhint = "Try to raise --motor-pool-size first"\n', "warning"),
        ("guide.md", "```bash\n--motor-pool-size 4\n```\n", "error"),
        ("guide.md", "# Tuning\nRaise `--motor-pool-size`.\n", "warning"),
        ("ci.yaml", "steps:\n  - run: train --motor-pool-size 4\n", "error"),
    ],
)
def test_reports_a_prefixed_flag_that_does_not_exist(path, text, severity):
    assert found(flags(path, text)) == [("unknown-engine-flag", severity, 2, "--motor-pool-size")]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("run.sh", "train --motor-max-batch 4 --no-motor-eager --router-policy random --moe-router-dtype fp32\n"),
        ("run.sh", "train --motor-b 4 --motor-${name} 4\n"),
        ("run.sh", "# Dropped --motor-pool-size: the engine sizes it.\n"),
        ("run.sh", 'case "$1" in\n  --router-url) url=$2 ;;\nesac\n'),
        ("guide.md", "Pass `--motor-*`, as in `--motor-xxx` or `--motor-<name>`.\n"),
        ("guide.md", "There is no\n`--motor-pool-size` here.\n"),
        ("guide.md", "Give --motor-backend to the trainer.\n"),
        ("tests/test_flags.py", 'assert "--motor-port" not in flags\n'),
        ("tests/test_flags.py", 'parser.add_argument("--motor-stub")\nparser.parse_args(["--motor-stub", "1"])\n'),
        ("tests/test_flags.py", 'names = ["--motor-max-batch", "--motor-backend"]\n'),
        ("other.patch", "+--motor-pool-size\n"),
    ],
)
def test_keeps_quiet_on_look_alikes(path, text):
    assert flags(path, text) == []


def test_does_nothing_for_a_fork_without_an_engine():
    assert run(engine_flags, {"run.sh": "train --motor-pool-size 4\n"}) == []


def test_a_denial_does_not_reach_into_the_next_commented_flag():
    assert found(flags("run.sh", "# do not edit\n# --motor-pool-size 4\n")) == [
        ("unknown-engine-flag", "warning", 2, "--motor-pool-size")
    ]


def test_the_forks_parser_defines_flags_and_their_choices_but_a_tests_parser_does_not():
    others = {
        "app/args.py": 'parser.add_argument("--motor-mode", choices=["a", "b"])\n',
        "tests/test_args.py": 'parser.add_argument("--motor-stub")\n',
    }
    text = "train --motor-mode a\ntrain --motor-mode c\ntrain --motor-stub 1\n"
    assert found(flags("run.sh", text, others)) == [
        ("invalid-engine-value", "error", 2, "c"),
        ("unknown-engine-flag", "error", 3, "--motor-stub"),
    ]


def test_only_the_forks_engine_patch_defines_flags():
    adds = patch("motor/api/server.py", 'parser.add_argument("--pool-size")')
    assert flags("run.sh", "train --motor-pool-size 4\n", {"patches/motor.patch": adds}) == []
    assert flags("run.sh", "train --motor-pool-size 4\n", {"patches/trainer.patch": adds}) != []


@pytest.mark.parametrize("flag", ["--motor-port", "--motor-p", "--motor-headless"])
def test_reports_a_flag_that_the_fork_keeps_to_itself(flag):
    assert [each.check for each in flags("run.sh", f"train {flag} 1\n")] == ["withheld-engine-flag"]


def test_the_forks_own_list_replaces_the_configured_one():
    listed = {"app/args.py": 'SKIPPED = [\n    # set from "port" (always)\n    "max_batch",\n]\n'}
    findings = flags("run.sh", "train --motor-port 1\ntrain --motor-max-batch 1\n", listed)
    assert found(findings) == [("withheld-engine-flag", "error", 2, "--motor-max-batch")]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("--motor-max_batch", "--motor-max-batch"),
        ("--motor-no-eager", "--no-motor-eager"),
        ("--motor-router-timeout", "--router-timeout"),
        ("--motor-running-limit", "--motor-max-batch"),
    ],
)
def test_gives_the_certain_replacement(wrong, right):
    [finding] = flags("run.sh", f"train {wrong}\n", hints=Hints(flags={"--running-limit": Advice("--max-batch")}))
    assert finding.replacement == right
    assert f"use `{right}`" in finding.message


def test_a_rule_that_needs_a_person_gives_advice_but_no_replacement():
    hints = Hints(flags={"--no-graphs": Advice("--eager", "it is slower"), "--watchdog": Advice(None, "it has none")})
    first, second = flags("run.sh", "train --motor-no-graphs\ntrain --motor-watchdog 3\n", hints=hints)
    assert first.message.endswith("use `--motor-eager` (it is slower)")
    assert second.message.endswith("; it has none")
    assert first.replacement is second.replacement is None


def test_suggests_a_misspelt_flag_but_not_one_that_means_something_else():
    misspelt, different = flags("run.sh", "train --motor-memory-shares 1\ntrain --motor-min-batch 1\n")
    assert "did you mean `--motor-memory-share`" in misspelt.message
    assert "did you mean" not in different.message


def test_an_abbreviation_works_and_is_a_warning():
    assert found(flags("run.sh", "train --motor-memory 0.5\n")) == [
        ("unknown-engine-flag", "warning", 1, "--motor-memory")
    ]


@pytest.mark.parametrize(
    ("path", "text", "subject"),
    [
        ("run.sh", "train --motor-backend fa3", "fa3"),
        ("run.sh", 'train --motor-backend="fa3"', "fa3"),
        ("run.sh", "train --motor-backend \\\n  fa3", "fa3"),
        ("run.sh", "train --router-policy sticky_hashing", "sticky_hashing"),
        ("run.sh", "train --motor-max-batch many", "many"),
        ("run.sh", "train --motor-eager 8", "--motor-eager"),
        ("run.sh", "train --motor-max-batch 1 2 4", "--motor-max-batch"),
        ("run.sh", "train --motor-max-batch \\\n --motor-eager", "--motor-max-batch"),
        ("job.py", 'args = ["--motor-backend", "fa3"]', "fa3"),
        ("job.py", 'args = ("--motor-backend "\n  "fa3 ")', "fa3"),
        ("run.sh", """train --motor-draft-config '{"method": "eagle"}'""", "eagle"),
        ("run.sh", """train --motor-draft-config '{"method":"tree","depth":2}'""", "depth"),
        ("run.sh", r'train --motor-draft-config "{\"steps\":${N},\"depth\":2}"', "depth"),
        ("run.sh", "motor serve m --draft-config.depth 2", "depth"),
        ("job.py", r"""args = "--motor-draft-config '{\"depth\": 2}' " """, "depth"),
        ("job.py", r"""args = f"--motor-draft-config '{{\"steps\": {n}, \"depth\": 2}}' " """, "depth"),
        ("job.py", """args = ('--motor-draft-config \\'{"steps": 1, '\n '"depth": 2}\\' ')""", "depth"),
    ],
)
def test_reports_a_wrong_value(path, text, subject):
    check = "unknown-engine-field" if subject == "depth" else "invalid-engine-value"
    assert found(flags(path, text + "\n")) == [(check, "error", 1, subject)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("run.sh", "train --motor-backend flash --motor-backend $KIND --motor-backend <name> --motor-backend None"),
        ("run.sh", "train --motor-graph-sizes 1 2 4 --motor-max-batch 1k --motor-max-batch 8 ... --motor-eager"),
        ("run.sh", """train --motor-draft-config '{"method":"tree","steps":2}' --motor-draft-config "$DRAFT" """),
        ("job.py", 'args = f"--motor-backend {kind} --motor-eager "'),
        ("job.py", 'args = ["--motor-backend", kind, "--motor-eager"]'),
        ("job.py", 'args = ["--motor-max-batch", "1", "2"]'),
        ("job.py", 'args = "--motor-backend " + kind'),
    ],
)
def test_keeps_quiet_on_values_that_are_right_or_unknown(path, text):
    assert flags(path, text + "\n") == []


def test_a_value_that_a_plugin_may_add_is_a_warning():
    assert found(flags("run.sh", "train --motor-parser fancy\n")) == [("invalid-engine-value", "warning", 1, "fancy")]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("run.sh", "motor serve m --port 1 --headless \\\n  --pool-size 4 > log &\ntrain --epochs 2\n"),
        ("run.sh", "CMD=(motor serve m\n  --pool-size 4)\ntrain --epochs 2\n"),
        ("run.sh", "cd /\npython -m motor.api.server --max_batch 1 --pool-size 4 | tee --append log\n"),
        ("job.py", 'run("motor serve m "\n    f"--pool-size {n}")\nrun("train --epochs 2")\n'),
        ("job.py", 'run(["python", "-m", "motor.api.server",\n     "--pool-size", "4"], ["--epochs"])\n'),
        ("job.py", 'cmd = ["motor", "serve"]\ncmd += ["--pool-size"]\ncmd = ["train"]\ncmd.append("--epochs")\n'),
        ("guide.md", "Start it:\n`motor-router --pool-size 4`, then pass --epochs.\n"),
    ],
)
def test_reports_bare_flags_of_a_standalone_program_and_of_no_other_command(path, text):
    assert [(each.check, each.line, each.subject) for each in flags(path, text)] == [
        ("unknown-engine-flag", 2, "--pool-size")
    ]


def test_installing_a_program_is_not_starting_it():
    assert flags("setup.sh", "pip install motor-router --no-deps\n") == []


def test_a_standalone_server_takes_no_prefix():
    [finding] = flags("run.sh", "motor serve m --motor-max-batch 4\n")
    assert (finding.check, finding.replacement) == ("unknown-engine-flag", "--max-batch")


BLOCK = "ARGS=(\n  --motor-max-batch 4\n  --eager\n)\n"


def test_reports_a_bare_flag_among_prefixed_ones():
    assert [(each.check, each.line) for each in flags("run.sh", BLOCK)] == [("unprefixed-engine-flag", 3)]


def test_a_bare_flag_that_the_fork_defines_or_upstream_passes_is_for_another_parser():
    assert flags("run.sh", BLOCK, {"app/args.py": 'parser.add_argument("--eager")\n'}) == []
    assert flags("run.sh", BLOCK, mirror={"run.sh": BLOCK}) == []


@pytest.mark.parametrize(
    ("text", "replacement"),
    [
        ("train --motor-backend fa3", "FLASH"),
        ("train --motor-backend fa3 --save runs/fa3", None),
        ("train --motor-backend \\\n  fa3", None),
        ("train --motor-limit 1 \\\n  --motor-max-batch 2", None),
    ],
)
def test_no_replacement_where_it_could_hit_other_text_or_override_a_setting(text, replacement):
    hints = Hints(values={"fa3": Advice("FLASH")}, flags={"--limit": Advice("--max-batch")})
    [finding] = flags("run.sh", text, hints=hints)
    assert finding.replacement == replacement

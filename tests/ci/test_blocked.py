"""Tests that run into a gap which does not name them."""

import pytest

from syncbot.fork.repository import RUNTIME_RECORD
from tests.ported_fork import ci_list, found, ledger, ported, result

RULES = """\
  - {id: kernels, kind: module, reason: None here., from: oldkit.kernels, to: stubs.kernels, gap: kernels}
  - {id: pairs, kind: exclude, reason: It needs pairs., scope: [/tests/test_pairs.py], gap: pairs}
"""
FILES = {
    "acme/fast.py": "from stubs.kernels import multiply\n",
    "acme/model.py": "from . import fast\n",
    "acme/careful.py": "try:\n    import stubs.kernels\nexcept ImportError:\n    pass\n",
    "tests/test_model.py": "import acme.model\n",
    "tests/test_careful.py": "import acme.careful\n",
    "tests/test_parser.py": "parse('--replay')\n",
    "tests/test_replay.py": "def run():\n    train('--steps 1 ' '--replay')\n",
    "tests/test_wrapper.py": "from test_replay import run\n",
    "tests/test_near.py": '"""No --replay."""\n# --replay\ntrain("--replay-log")\nassert "--replay" not in words\n',
    "tests/test_compare.py": "train('--check-weight-update-equal')\n",
    "tests/test_experts.py": "train('--colocate', f'--vllm-ep-size {8}')\n",
    "tests/test_one_expert.py": "train('--colocate --vllm-ep-size 1')\n",
    "tests/test_pairs.py": "",
}
ON_A_CPU = ["test_model.py", "test_careful.py", "test_parser.py"]
GAPS = [{"id": name, "capability": "It"} for name in ("kernels", "pairs", "weight-checker", "per-rank-weights")]
GAPS.append({"id": "replay", "capability": "It", "flags": ["--replay"]})


@pytest.fixture
def fork(tmp_path):
    names = [path.removeprefix("tests/") for path in FILES if path.startswith("tests/")]
    on_gpus = [{"test_file": name, "num_gpus": 1} for name in names if name not in ON_A_CPU]
    _, fork = ported(tmp_path, FILES | ci_list(cpu=ON_A_CPU, gpu=on_gpus), rules=RULES)
    fork.write({"tests/test_pairs.py": None, ".github/workflows/tests.yml.j2": None})
    fork.write({RUNTIME_RECORD: "{}"})
    ledger(fork, "gaps", gaps=GAPS)
    return fork


def left_out(fork):
    entries = result(fork, "ci", "matrix", "--for", "github")["left_out"]
    return {each["test"].removeprefix("tests/test_").removesuffix(".py"): each["gap"] for each in entries}


def test_each_is_left_out_with_the_gaps_id_until_the_gap_closes(fork):
    assert left_out(fork) == {
        **{"model": "kernels", "replay": "replay", "wrapper": "replay"},
        **{"compare": "weight-checker", "experts": "per-rank-weights", "pairs": "pairs"},
    }
    assert "unregistered-test" not in dict(found(fork, "audit", "whole-tree"))

    ledger(fork, "gaps", gaps=[gap | {"status": "closed"} for gap in GAPS])

    assert ("unregistered-test", "test_wrapper.py") in found(fork, "audit", "whole-tree")
    assert left_out(fork) == {"pairs": None}


def test_what_the_runtime_refuses_stops_no_test_of_a_fork_without_it(fork):
    fork.commit({RUNTIME_RECORD: None})

    assert left_out(fork) == {"model": "kernels", "replay": "replay", "wrapper": "replay", "pairs": "pairs"}


def test_an_override_can_meet_a_gap_or_run_a_test_despite_it(fork):
    fork.syncbot(
        "ledger", "add", "override", "tests/test_replay.py", "--despite-gaps", "--reason", "It is not reached."
    )
    fork.syncbot("ledger", "add", "override", "tests/test_near.py", "--arguments=--replay", "--reason", "More.")

    gaps = left_out(fork)

    assert ("replay" in gaps, gaps["near"]) == (False, "replay")

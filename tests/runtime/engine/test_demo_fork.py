import json
import os
import subprocess
import sys
from pathlib import Path

from forks import syncbot
from reference import PATIENCE, tokenizer

ROLL_OUT = """
import json, sys, rollout_runtime
from newt.rollout import roll_out
from newt.settings import TIMEOUT_SECONDS
from newt.warmup import warm_up
url, prompt = sys.argv[1], json.loads(sys.argv[2])
warm_up(url, prompt)
print(json.dumps(roll_out(url, prompt, 8, TIMEOUT_SECONDS) | {"runtime": rollout_runtime.__file__}))
"""


def test_the_demos_merged_rollout_runs_on_the_forks_own_copy_of_the_runtime(launched, prompt, original, tmp_path):
    fork = Path(syncbot("demo", tmp_path)["fork"])
    command = [sys.executable, "-c", ROLL_OUT, launched.url, json.dumps(prompt)]
    env = os.environ | {"PYTHONPATH": str(fork / "runtime")}
    result = json.loads(subprocess.check_output(command, cwd=fork, env=env, timeout=PATIENCE).splitlines()[-1])
    original.assert_greedy(prompt, result["tokens"], result["logprobs"])
    assert result["text"] == tokenizer().decode(result["tokens"])
    assert Path(result["runtime"]).is_relative_to(fork)

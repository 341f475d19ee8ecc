"""Counts the runs of vime's own Buildkite pipeline that the generated one keeps, names as dropped, or loses.

    python benchmarks/own_pipeline.py SLIME_CLONE VIME_CLONE

The runs are read with patterns that fit vime's two files, and not by syncbot's readers. Neither file is run.
"""

import argparse
import ast
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from harness import adopted, syncbot

COMMITS = {"429b3d289": "44d29ee5", "d16d1dc8a": "a897e1f4"}
"""vime's, each with its cutoff."""
SWITCHES = {"USE_DEEPEP": "0", "USE_FP8_ROLLOUT": "0", "ENABLE_EVAL": "1"}
"""The generator gives each of these the prefix VIME_TEST_, and has these defaults."""


class OwnRun(NamedTuple):
    test: str
    command: str
    environment: dict[str, str]
    queue: str
    image: str


def own_runs(checkout: Path) -> list[OwnRun]:
    runs = []
    for step in yaml.safe_load((checkout / ".buildkite/pipeline.yml").read_text())["steps"]:
        script = step.get("command", "")
        environment = dict(re.findall(r"-e (\w+_IFNAME)=(\w+)", script))
        for runner, path in re.findall(r"(?m)^ +(python(?: -m pytest)?) (tests/\S+)$", script):
            files = sorted((checkout / path).rglob("test_*.py")) or [checkout / path]
            for test in (file.relative_to(checkout).as_posix() for file in files):
                runs.append(OwnRun(test, f"{runner} {test}", environment, step["agents"]["queue"], "python:3.11"))
    body = ast.parse((checkout / ".buildkite/gpu_suites.py").read_text()).body
    values = {ast.unparse(it.targets[0]): ast.literal_eval(it.value) for it in body if isinstance(it, ast.Assign)}
    for name, gpus, arguments, switches in (row for rows in values["SUITES"].values() for row in rows):
        command = f"gpu_lock_exec.py --count {gpus} -- python tests/{name} {arguments}".strip()
        environment = {f"VIME_TEST_{switch}": value for switch, value in (SWITCHES | switches).items()}
        runs.append(OwnRun(f"tests/{name}", command, environment, values["GPU_QUEUE"], values["CI_IMAGE"]))
    return runs


def outcome(run: OwnRun, steps: list[dict[str, Any]], written: dict[str, Any]) -> str:
    same = [step for step in steps if step["command"].rstrip("'").endswith(run.command)]
    same = [step for step in same if run.environment.items() <= step.get("env", {}).items()]
    if any(step.get("agents", {}).get("queue") == run.queue and run.image in str(step) for step in same):
        return "kept whole"
    if same:
        return "on another queue or image"
    if any(step["label"].split()[0] == run.test for step in steps):
        return "with another command or environment"
    return "named" if run.test in str([written["left_out"], written.get("dropped")]) else "lost"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("slime", type=Path)
    parser.add_argument("vime", type=Path)
    options = parser.parse_args()
    for commit, cutoff in COMMITS.items():
        with tempfile.TemporaryDirectory() as name:
            checkout = adopted(
                options.vime, commit, options.slime, cutoff, Path(name, "vime"), "--profile", "slime-vime"
            )
            written = syncbot(checkout, Path(name, "cache"), "ci", "matrix", "--for", "buildkite").result
            steps = [step for group in yaml.safe_load(written["pipeline"])["steps"] for step in group.get("steps", ())]
            runs = own_runs(checkout)
        counts = Counter(outcome(run, steps, written) for run in runs)
        print(
            f"{commit}: {len(runs)} runs of {len({run.test for run in runs})} tests: {dict(counts)}; {len(steps)} jobs"
        )


if __name__ == "__main__":
    main()
